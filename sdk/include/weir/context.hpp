// What an extension can ask of the host.
#pragma once

#include <weir/abi/host.h>
#include <weir/error.hpp>
#include <weir/value.hpp>

namespace weir {

namespace detail {

// One for each library, set by its entry point.
inline const weir_host* host = nullptr;

template <class Table>
const Table& host_table(std::string_view id) {
  static const auto* const table = static_cast<const Table*>(host->table(to_abi(id)));
  if (table == nullptr || table->size < sizeof(Table))
    throw Error("this weir lacks all or part of '{}'", id).hint("the plugin needs a newer weir");
  return *table;
}

inline const weir_settings_table& settings() { return host_table<weir_settings_table>(WEIR_SETTINGS_TABLE); }
inline const weir_context_table& contexts() { return host_table<weir_context_table>(WEIR_CONTEXT_TABLE); }

}  // namespace detail

// One of an extension's tables.
template <class Table>
const Table& table_of(const weir_extension& extension, std::string_view id) {
  const void* table = extension.table(&extension, to_abi(id));
  if (table == nullptr) {
    throw Error("the {} '{}' does not offer '{}'", from_abi(extension.kind), from_abi(extension.type), id)
        .hint("use another type, or a version of its plugin that was built for this weir");
  }
  return *static_cast<const Table*>(table);
}

// A value in the package, or none.
class Node {
 public:
  Node(const weir_node* node = nullptr) : node_(node) {}
  operator const weir_node*() const { return node_; }

  Node find(std::string_view name) const { return detail::settings().find(node_, to_abi(name)); }
  std::vector<Node> items() const {
    std::vector<Node> result(node_ == nullptr ? 0 : detail::settings().count(node_));
    for (size_t i = 0; i < result.size(); ++i) result[i] = detail::settings().at(node_, i);
    return result;
  }
  std::string_view key() const { return from_abi(detail::settings().key(node_)); }
  std::string_view source() const { return from_abi(detail::settings().source(node_)); }
  bool is_constant() const { return detail::settings().is_constant(node_) != 0; }
  const weir_extension& extension() const { return *detail::settings().extension(node_); }

 private:
  const weir_node* node_;
};

struct Port {
  std::string node;
  std::string name;
  Schema columns;
  bool is_main = false;

  std::vector<std::string> readers{};

  static Port from(const weir_port& port) {
    Port copy{std::string(from_abi(port.node)), std::string(from_abi(port.name)), from_abi(port.columns),
              port.is_main != 0};
    for (uint64_t i = 0; i < port.reader_count; ++i) copy.readers.emplace_back(from_abi(port.readers[i]));
    return copy;
  }
};

// A port as the ABI takes it. It points into the original.
class LentPort {
 public:
  explicit LentPort(const Port& port) : port_(port), columns_(port.columns) {
    for (const std::string& reader : port.readers) readers_.push_back(to_abi(reader));
  }
  weir_port get() {
    return {to_abi(port_.node),      to_abi(port_.name), *columns_.get(),
            port_.is_main ? 1U : 0U, readers_.data(),    readers_.size()};
  }

 private:
  const Port& port_;
  LentSchema columns_;
  std::vector<weir_str> readers_;
};

// The execution's one instance of a type.
struct Shared {
  const weir_extension* extension = nullptr;
  void* instance = nullptr;
};

class Context {
 public:
  explicit Context(weir_context* context) : context_(context) {}
  weir_context* abi() const { return context_; }

  bool is_loading() const { return detail::contexts().stage(context_) == WEIR_STAGE_LOAD; }
  std::string_view task_path() const { return from_abi(detail::contexts().task_path(context_)); }
  std::string_view execution_id() const { return from_abi(detail::contexts().execution_id(context_)); }
  std::string_view state_folder() const { return from_abi(detail::contexts().state_folder(context_)); }

  std::string_view package_folder() const { return from_abi(detail::contexts().package_folder(context_)); }
  std::string_view timezone() const { return from_abi(detail::contexts().timezone(context_)); }
  std::string_view collation() const { return from_abi(detail::contexts().collation(context_)); }

  template <class... Values>
  void debug(std::string_view pattern, const Values&... values) const {
    detail::contexts().log(context_, WEIR_LOG_DEBUG, to_abi(format(pattern, values...)));
  }
  template <class... Values>
  void info(std::string_view pattern, const Values&... values) const {
    detail::contexts().log(context_, WEIR_LOG_INFO, to_abi(format(pattern, values...)));
  }
  template <class... Values>
  void warn(std::string_view pattern, const Values&... values) const {
    detail::contexts().log(context_, WEIR_LOG_WARNING, to_abi(format(pattern, values...)));
  }
  // Fails the task, but lets the check go on to find more.
  void complain(const Error& error) const {
    const weir_problem problem = error.problem();
    detail::contexts().complain(context_, &problem);
  }
  void count(std::string_view counter, uint64_t amount) const {
    detail::contexts().count(context_, to_abi(counter), amount);
  }
  void progress(uint64_t done, uint64_t total) const { detail::contexts().progress(context_, done, total); }
  void add_rows(uint64_t rows) const { detail::contexts().add_rows(context_, rows); }
  std::string mask(std::string_view text) const {
    std::string masked;
    const weir_text_sink sink = sink_into(masked);
    detail::contexts().mask(context_, to_abi(text), &sink);
    return masked;
  }
  bool is_resuming() const { return detail::contexts().is_resuming(context_) != 0; }
  bool has_failed() const { return detail::contexts().has_failed(context_) != 0; }
  void note_session_setting(bool nothing_else) const {
    detail::contexts().note_session_setting(context_, nothing_else ? 1 : 0);
  }
  bool cancelled() const { return detail::contexts().cancelled(context_) != 0; }
  void stop_if_cancelled() const {
    if (cancelled()) throw Error("cancelled");
  }
  // The oldest unread message for this task; empty if there is none.
  std::string receive() const {
    std::string message;
    const weir_text_sink sink = sink_into(message);
    detail::contexts().receive(context_, &sink);
    return message;
  }

  // A setting's value at this moment.
  Value value(Node node) const {
    Value result;
    const weir_value_sink sink{
        &result, [](void* self, const weir_value* value) { *static_cast<Value*>(self) = Value(*value); }};
    call(detail::settings().value, context_, node, &sink);
    return result;
  }
  void set_variable(std::string_view name, const Value& value) const {
    const weir_binding binding{to_abi(name), value.abi()};
    call(detail::contexts().set_variable, context_, &binding);
  }
  void declare_variable(std::string_view name, Type type) const {
    call(detail::contexts().declare_variable, context_, to_abi(name), type);
  }
  void declare_port(const Port& port) const {
    LentPort parts(port);
    const weir_port lent = parts.get();
    detail::contexts().declare_port(context_, &lent);
  }

  void assign(Node map) const { call(detail::contexts().assign, context_, map); }
  void call_package(Node path, Node parameters) const {
    call(detail::contexts().call_package, context_, path, parameters);
  }

  // Returns WEIR_SUCCEEDED, or else the container has failed too, and need not say so.
  uint32_t run_children(const std::vector<weir_binding>& variables = {}, uint32_t flags = 0) const {
    uint32_t result = WEIR_RUN_FAILED;
    call(detail::contexts().run_children, context_, variables.data(), variables.size(), flags, &result);
    return result;
  }

  // Runs `work`, which must not throw, here and on free threads.
  template <class Work>
  void in_parallel(Work work, size_t most = 0) const {
    detail::contexts().in_parallel(
        context_, most, [](void* self) noexcept { (*static_cast<Work*>(self))(); }, &work);
  }

  Shared shared(std::string_view kind, std::string_view type) const {
    Shared result;
    call(detail::contexts().shared, context_, to_abi(kind), to_abi(type), &result.extension,
         &result.instance);
    return result;
  }

 private:
  weir_context* context_;
};

// While one lives, its thread only waits, and so keeps no other task from running.
class Waiting {
 public:
  explicit Waiting(const Context& context) : context_(context.abi()), table_(detail::contexts()) {
    table_.begin_waiting(context_);
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { table_.end_waiting(context_); }

 private:
  weir_context* context_;
  const weir_context_table& table_;
};

// While one lives, a profile charges its thread's time and memory to that part of the task.
class Span {
 public:
  Span(const Context& context, std::string_view part, std::string_view step)
      : context_(context.abi()), table_(detail::contexts()) {
    table_.enter(context_, to_abi(part), to_abi(step));
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() { table_.leave(context_, rows_); }

  void add_rows(uint64_t rows) { rows_ += rows; }

 private:
  weir_context* context_;
  const weir_context_table& table_;
  uint64_t rows_ = 0;
};

// Owns an instance of any extension.
class Instance {
 public:
  Instance(const weir_extension& extension, weir_context* context, const weir_node* settings)
      : extension_(&extension) {
    call(extension.create, &extension, context, settings, &instance_);
  }
  // An extension that the package names within a task's settings.
  Instance(const Context& context, Node settings) : Instance(settings.extension(), context.abi(), settings) {}
  Instance(Instance&& other) noexcept
      : extension_(std::exchange(other.extension_, nullptr)), instance_(other.instance_) {}
  Instance& operator=(Instance&&) = delete;
  ~Instance() {
    if (extension_ != nullptr) extension_->destroy(instance_);
  }

  void* get() const { return instance_; }
  const weir_extension& extension() const { return *extension_; }
  template <class Table>
  const Table& table(std::string_view id) const {
    return table_of<Table>(*extension_, id);
  }
  void validate(weir_context* context) const {
    if (extension_->validate != nullptr) call(extension_->validate, instance_, context);
  }

 private:
  const weir_extension* extension_;
  void* instance_ = nullptr;
};

}  // namespace weir
