// One step of a data flow. <weir/abi/component.h> gives the order of the calls and their threads.
#pragma once

#include <weir/abi/component.h>
#include <weir/batch.hpp>
#include <weir/plugin.hpp>

namespace weir {

class Ports {
 public:
  explicit Ports(const weir_ports* ports) : ports_(ports) {}

  // With no reference: the `input` key, or the component above.
  Ports& input(Node reference = {}) {
    ports_->add_input(ports_->self, reference);
    return *this;
  }
  // Outputs are numbered from 0 in the order that they are added.
  Ports& output(std::string_view name = "output", uint32_t flags = WEIR_OUTPUT_MAIN) {
    ports_->add_output(ports_->self, to_abi(name), flags);
    return *this;
  }
  Ports& parallel() { return flag(WEIR_COMPONENT_PARALLEL); }
  Ports& consumes() { return flag(WEIR_COMPONENT_CONSUMES); }
  Ports& produces() { return flag(WEIR_COMPONENT_PRODUCES); }

 private:
  Ports& flag(uint32_t value) {
    ports_->add_flags(ports_->self, value);
    return *this;
  }

  const weir_ports* ports_;
};

class Emitter {
 public:
  explicit Emitter(const weir_emitter* emitter) : emitter_(emitter) {}

  bool is_read(size_t output) const { return emitter_->is_read(emitter_->self, output) != 0; }
  void emit(size_t output, const ArrowArray* batch) const {
    call(emitter_->emit, emitter_->self, output, batch);
  }

 private:
  const weir_emitter* emitter_;
};

// One thread's part of a component.
class Worker : public Object {
 public:
  // A source takes its next chunk, one worker at a time, and then emits it, in parallel.
  virtual bool claim() { return false; }
  virtual void produce(Emitter& /*emitter*/) {}

  virtual void process(size_t /*input*/, const Batch& /*batch*/, Emitter& /*emitter*/) {}
  // Ends a chunk: one worker at a time, in the order of the rows.
  virtual void flush() {}

 private:
  friend class Component;
  const std::vector<Schema>* inputs_ = nullptr;
};

class Component : public Object {
 public:
  using Interface = Component;
  static constexpr std::string_view kind = "component";

  virtual void ports(Ports& ports) = 0;
  // The schema of each output. On load, return none if they depend on the outside world.
  virtual std::vector<Schema> bind(Context& context) = 0;
  virtual void open(Context& /*context*/) {}
  virtual std::unique_ptr<Worker> worker(Context& context) = 0;
  virtual void finish(Context& /*context*/) {}
  virtual void publish(Context& /*context*/) {}

  // From `bind` on.
  const Schema& input_schema(size_t input = 0) const { return inputs_.at(input); }
  size_t batch_rows() const { return batch_rows_; }

  static const void* table(std::string_view id) {
    static constexpr weir_component_table table{
        sizeof table,
        [](void* self, weir_context* /*context*/, const weir_ports* ports, const weir_report* report) {
          return guard(report, [&] {
            Ports wrapped(ports);
            static_cast<Component*>(self)->ports(wrapped);
          });
        },
        [](void* self, weir_context* context, const weir_schemas* schemas, const weir_report* report) {
          return guard(report,
                       [&] { static_cast<Component*>(self)->bind_schemas(Context(context), *schemas); });
        },
        detail::with_context<Component, &Component::open>,
        [](void* self, weir_context* context, void** worker, const weir_report* report) {
          return guard(report,
                       [&] { *worker = static_cast<Component*>(self)->make_worker(Context(context)); });
        },
        detail::destroy<Worker>,
        [](void* worker, int32_t* claimed, const weir_report* report) {
          return guard(report, [&] { *claimed = static_cast<Worker*>(worker)->claim() ? 1 : 0; });
        },
        [](void* worker, const weir_emitter* emitter, const weir_report* report) {
          return guard(report, [&] {
            Emitter wrapped(emitter);
            static_cast<Worker*>(worker)->produce(wrapped);
          });
        },
        [](void* worker, uint64_t input, const ArrowArray* batch, const weir_emitter* emitter,
           const weir_report* report) {
          return guard(report, [&] {
            auto& self = *static_cast<Worker*>(worker);
            Emitter wrapped(emitter);
            self.process(input, Batch((*self.inputs_)[input], batch), wrapped);
          });
        },
        [](void* worker, const weir_report* report) {
          return guard(report, [&] { static_cast<Worker*>(worker)->flush(); });
        },
        detail::with_context<Component, &Component::finish>,
        detail::with_context<Component, &Component::publish>};
    return id == WEIR_COMPONENT_TABLE ? &table : nullptr;
  }

 private:
  void bind_schemas(Context context, const weir_schemas& schemas) {
    batch_rows_ = schemas.batch_rows;
    inputs_.clear();
    for (uint64_t i = 0; i < schemas.input_count; ++i) inputs_.push_back(from_abi(schemas.inputs[i]));
    const std::vector<Schema> outputs = bind(context);
    for (size_t i = 0; i < outputs.size(); ++i)
      schemas.set_output(schemas.self, i, LentSchema(outputs[i]).get());
  }
  Worker* make_worker(Context context) {
    std::unique_ptr<Worker> made = worker(context);
    made->inputs_ = &inputs_;
    return made.release();
  }

  std::vector<Schema> inputs_;
  size_t batch_rows_ = 0;
};

}  // namespace weir
