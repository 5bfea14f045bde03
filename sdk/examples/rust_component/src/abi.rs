//! As much of <weir/abi/component.h> as this component uses.
//!
//! A struct that starts with `size` may stop short of what is optional, and these do.

use std::ffi::c_void;

pub type Status = i32;
pub type Opaque = *mut c_void;

pub const OK: Status = 0;
pub const ABI_VERSION: u64 = 1;
pub const INT64: u16 = 5;
pub const NO_SIDE_EFFECTS: u32 = 1;
pub const OUTPUT_MAIN: u32 = 1;
pub const COMPONENT_TABLE: &str = "weir.component/1";

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Str {
    data: *const u8,
    size: u64,
}

impl Str {
    pub const fn of(text: &'static str) -> Self {
        Self { data: text.as_ptr(), size: text.len() as u64 }
    }

    /// # Safety
    /// The text must still be lent.
    pub unsafe fn is(self, text: &str) -> bool {
        self.size == text.len() as u64 && lent(self.data, self.size) == text.as_bytes()
    }
}

/// # Safety
/// Unless `count` is 0, `first` must point at that many.
pub unsafe fn lent<'a, T>(first: *const T, count: u64) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    std::slice::from_raw_parts(first, count as usize)
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Type {
    pub id: u16,
    pub precision: u8,
    pub scale: u8,
    pub length: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Field {
    pub name: Str,
    pub holds: Type,
}

#[repr(C)]
pub struct Schema {
    pub fields: *const Field,
    pub count: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ArrowArray {
    pub length: i64,
    pub null_count: i64,
    pub offset: i64,
    pub n_buffers: i64,
    pub n_children: i64,
    pub buffers: *const *const c_void,
    pub children: *const *const ArrowArray,
    pub dictionary: *const ArrowArray,
    pub release: Option<unsafe extern "C" fn(*mut ArrowArray)>,
    pub private_data: Opaque,
}

#[repr(C)]
pub struct Ports {
    pub size: u64,
    pub this: Opaque,
    pub add_input: unsafe extern "C" fn(Opaque, Opaque),
    pub add_output: unsafe extern "C" fn(Opaque, Str, u32),
}

#[repr(C)]
pub struct Schemas {
    pub size: u64,
    pub this: Opaque,
    pub inputs: *const Schema,
    pub input_count: u64,
    pub batch_rows: u64,
    pub set_output: unsafe extern "C" fn(Opaque, u64, &Schema),
}

#[repr(C)]
pub struct Emitter {
    pub size: u64,
    pub this: Opaque,
    pub is_read: unsafe extern "C" fn(Opaque, u64) -> i32,
    pub emit: unsafe extern "C" fn(Opaque, u64, &ArrowArray, Opaque) -> Status,
}

/// An optional function that is left out.
pub type Unused = Option<unsafe extern "C" fn()>;

#[repr(C)]
pub struct ComponentTable {
    pub size: u64,
    pub ports: unsafe extern "C" fn(Opaque, Opaque, &Ports, Opaque) -> Status,
    pub bind: unsafe extern "C" fn(Opaque, Opaque, &Schemas, Opaque) -> Status,
    pub open: Unused,
    pub worker_create: unsafe extern "C" fn(Opaque, Opaque, *mut Opaque, Opaque) -> Status,
    pub worker_destroy: unsafe extern "C" fn(Opaque),
    pub claim: Unused,
    pub produce: Unused,
    pub process: unsafe extern "C" fn(Opaque, u64, &ArrowArray, &Emitter, Opaque) -> Status,
}

#[repr(C)]
pub struct Extension {
    pub size: u64,
    pub kind: Str,
    pub name: Str,
    pub summary: Str,
    pub properties: *const c_void,
    pub property_count: u64,
    pub transactions: u32,
    pub flags: u32,
    pub table: unsafe extern "C" fn(Opaque, Str) -> Option<&'static ComponentTable>,
    pub create: unsafe extern "C" fn(Opaque, Opaque, Opaque, *mut Opaque, Opaque) -> Status,
    pub destroy: unsafe extern "C" fn(Opaque),
}

#[repr(C)]
pub struct Plugin {
    pub size: u64,
    pub abi_version: u64,
    pub name: Str,
    pub version: Str,
    pub extensions: *const &'static Extension,
    pub extension_count: u64,
}

// A declaration points only at what is constant.
unsafe impl Sync for Extension {}
unsafe impl Sync for Plugin {}
