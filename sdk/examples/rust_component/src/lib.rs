//! A component in Rust, which adds the column `row_number`. Build it with `cargo build --release`.

mod abi;

use abi::*;
use std::mem::size_of;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicI64, Ordering};

/// An instance is the count of the rows so far.
unsafe extern "C" fn create(_: Opaque, _: Opaque, _: Opaque, instance: *mut Opaque, _: Opaque) -> Status {
    *instance = Box::into_raw(Box::new(AtomicI64::new(0))).cast();
    OK
}

unsafe extern "C" fn destroy(instance: Opaque) {
    drop(Box::from_raw(instance.cast::<AtomicI64>()));
}

/// It does not ask to be parallel, so it is given one batch at a time, in order.
unsafe extern "C" fn ports(_: Opaque, _: Opaque, ports: &Ports, _: Opaque) -> Status {
    (ports.add_input)(ports.this, null_mut());
    (ports.add_output)(ports.this, Str::of("output"), OUTPUT_MAIN);
    OK
}

unsafe extern "C" fn bind(_: Opaque, _: Opaque, schemas: &Schemas, _: Opaque) -> Status {
    let input = &*schemas.inputs;
    let mut fields = lent(input.fields, input.count).to_vec();
    fields.push(Field { name: Str::of("row_number"), holds: Type { id: INT64, precision: 0, scale: 0, length: 0 } });
    (schemas.set_output)(schemas.this, 0, &Schema { fields: fields.as_ptr(), count: fields.len() as u64 });
    OK
}

/// Every worker is the instance itself.
unsafe extern "C" fn worker_create(instance: Opaque, _: Opaque, worker: *mut Opaque, _: Opaque) -> Status {
    *worker = instance;
    OK
}

unsafe extern "C" fn worker_destroy(_: Opaque) {}

unsafe extern "C" fn process(worker: Opaque, _: u64, batch: &ArrowArray, emitter: &Emitter, report: Opaque) -> Status {
    let before = (*worker.cast::<AtomicI64>()).fetch_add(batch.length, Ordering::Relaxed);
    let numbers: Vec<i64> = (before + 1..=before + batch.length).collect();
    let buffers = [null(), numbers.as_ptr().cast()];
    let column = ArrowArray { n_buffers: 2, buffers: buffers.as_ptr(), n_children: 0, children: null(), ..*batch };
    let mut columns = lent(batch.children, batch.n_children as u64).to_vec();
    columns.push(&column);
    // A batch is only lent, so all of this may be freed once `emit` returns.
    let wider = ArrowArray { n_children: columns.len() as i64, children: columns.as_ptr(), ..*batch };
    (emitter.emit)(emitter.this, 0, &wider, report)
}

static TABLE: ComponentTable = ComponentTable {
    size: size_of::<ComponentTable>() as u64,
    ports,
    bind,
    open: None,
    worker_create,
    worker_destroy,
    claim: None,
    produce: None,
    process,
};

unsafe extern "C" fn table(_: Opaque, id: Str) -> Option<&'static ComponentTable> {
    id.is(COMPONENT_TABLE).then_some(&TABLE)
}

static EXTENSIONS: [&Extension; 1] = [&Extension {
    size: size_of::<Extension>() as u64,
    kind: Str::of("component"),
    name: Str::of("number_rows"),
    summary: Str::of("Adds the column `row_number`, which counts from 1."),
    properties: null(),
    property_count: 0,
    transactions: NO_SIDE_EFFECTS,
    flags: 0,
    table,
    create,
    destroy,
}];

static PLUGIN: Plugin = Plugin {
    size: size_of::<Plugin>() as u64,
    abi_version: ABI_VERSION,
    name: Str::of("number_rows"),
    version: Str::of("1.0.0"),
    extensions: EXTENSIONS.as_ptr(),
    extension_count: 1,
};

#[no_mangle]
extern "C" fn weir_plugin_entry(_host: Opaque) -> &'static Plugin {
    &PLUGIN
}
