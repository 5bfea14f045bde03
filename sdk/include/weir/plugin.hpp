// Turns C++ classes into a plugin.
//
// A task is any class with `static void describe(Spec<T>&)` and `void run(Context&)`. Other kinds
// derive from an interface, such as weir::Component, which names its kind and supplies its tables.
#pragma once

#include <weir/spec.hpp>

namespace weir {

// The base of whatever is used through a pointer to its interface.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

namespace detail {

// The ABI's form of a member `void (Context&)`.
template <class T, auto Member>
weir_status with_context(void* instance, weir_context* context, const weir_report* report) {
  return guard(report, [&] {
    Context wrapped(context);  // NOLINT(misc-const-correctness): most members take it so
    (static_cast<T*>(instance)->*Member)(wrapped);
  });
}

template <class T>
void destroy(void* instance) {
  delete static_cast<T*>(instance);
}

// An instance crosses the boundary as a pointer to its interface; a task is its own.
template <class T>
struct KindOf {
  using Interface = T;
  static constexpr std::string_view kind = "task";
  static const void* table(std::string_view id) {
    static constexpr weir_task_table task{sizeof task, with_context<T, &T::run>};
    return id == WEIR_TASK_TABLE ? &task : nullptr;
  }
};

template <class T>
  requires requires { typename T::Interface; }
struct KindOf<T> {
  using Interface = T::Interface;
  static constexpr std::string_view kind = T::kind;
  static const void* table(std::string_view id) { return T::table(id); }
};

template <class T, auto Member>
weir_status with_context_as(void* instance, weir_context* context, const weir_report* report) {
  return with_context<T, Member>(static_cast<T*>(static_cast<KindOf<T>::Interface*>(instance)), context,
                                 report);
}

}  // namespace detail

// The declaration of T. Call it once.
template <class T>
const weir_extension* declare() {
  using Kind = detail::KindOf<T>;
  static Spec<T> spec;
  T::describe(spec);

  weir_extension& extension = spec.abi();
  extension.size = sizeof extension;
  extension.kind = to_abi(Kind::kind);
  extension.table = [](const weir_extension* /*self*/, weir_str id) { return Kind::table(from_abi(id)); };
  extension.create = [](const weir_extension* /*self*/, weir_context* context, const weir_node* settings,
                        void** instance, const weir_report* report) {
    return guard(report, [&] {
      auto made = std::make_unique<T>();
      if (settings != nullptr) spec.read(Context(context), settings, *made);
      *instance = static_cast<Kind::Interface*>(made.release());
    });
  };
  extension.destroy = detail::destroy<typename Kind::Interface>;
  if constexpr (requires { &T::check; }) extension.check = detail::with_context_as<T, &T::check>;
  if constexpr (requires { &T::validate; }) extension.validate = detail::with_context_as<T, &T::validate>;
  return &extension;
}

using Declarations = std::vector<const weir_extension*>;

// Lets a source file keep its classes to itself: WEIR_PLUGIN takes `Group<function>` beside classes.
template <Declarations (*Declare)()>
struct Group {
  static Declarations declare_group() { return Declare(); }
};

template <class... Types>
Declarations declare_all() {
  Declarations all;
  const auto add = [&all]<class T>() {
    if constexpr (requires { T::declare_group(); }) {
      for (const weir_extension* extension : T::declare_group()) all.push_back(extension);
    } else {
      all.push_back(declare<T>());
    }
  };
  (add.template operator()<Types>(), ...);
  return all;
}

namespace detail {

template <class... Types>
const weir_plugin* enter(const weir_host* given, std::string_view name, std::string_view version) noexcept {
  try {
    host = given;
    static const Declarations all = declare_all<Types...>();
    static const weir_plugin plugin{sizeof plugin,   WEIR_ABI_VERSION, to_abi(name),
                                    to_abi(version), all.data(),       all.size()};
    return &plugin;
  } catch (...) {
    return nullptr;
  }
}

}  // namespace detail
}  // namespace weir

#define WEIR_PLUGIN(name, version, ...)                                                \
  extern "C" WEIR_EXPORT const weir_plugin* weir_plugin_entry(const weir_host* host) { \
    return ::weir::detail::enter<__VA_ARGS__>(host, name, version);                    \
  }
