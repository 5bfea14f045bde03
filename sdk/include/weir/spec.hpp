// The one declaration of a type: its properties and its transaction support.
#pragma once

#include <weir/context.hpp>

#include <functional>
#include <memory>

namespace weir {

// An absolute path. In a package, a relative one starts at the package's folder.
struct Path {
  std::string text;
  const std::string& string() const { return text; }
};

struct Duration {
  int64_t milliseconds = 0;
};

// A setting together with its place, for errors that point at it.
template <class T>
struct Located {
  T value{};
  Node node;
};

// An entry of a map, or of a list, where `name` is empty.
template <class T>
struct Named {
  std::string name;
  T value{};
  Node node;
};

// Settings that the extension hands back to the host, when and if it needs them.
template <uint32_t Holds>
struct Deferred : Node {
  using Node::Node;
};
using Text = Deferred<WEIR_HOLDS_TEXT>;
using File = Deferred<WEIR_HOLDS_PATH>;
using Literal = Deferred<WEIR_HOLDS_VALUE>;
using Expression = Deferred<WEIR_HOLDS_EXPRESSION>;
using RowExpression = Deferred<WEIR_HOLDS_ROW_EXPRESSION>;
using SqlText = Deferred<WEIR_HOLDS_SQL>;
using RowSql = Deferred<WEIR_HOLDS_ROW_SQL>;
using ConnectionName = Deferred<WEIR_HOLDS_CONNECTION>;
using VariableName = Deferred<WEIR_HOLDS_VARIABLE>;
using RowsName = Deferred<WEIR_HOLDS_ROWS>;
using Tasks = Deferred<WEIR_HOLDS_TASKS>;
using Extensions = Deferred<WEIR_HOLDS_EXTENSIONS>;
using NamedExtension = Deferred<WEIR_HOLDS_NAMED_EXTENSION>;

// A whole map of them.
template <class T>
struct MapOf : Node {
  using Node::Node;
};

namespace detail {

// How each C++ type is declared and read.
template <class T>
struct Setting;

template <uint32_t Holds, uint32_t Shapes = WEIR_SHAPE_ONE>
struct Holding {
  static constexpr uint32_t holds = Holds;
  static constexpr uint32_t shapes = Shapes;
};

// On load, a setting with a ${{ }} has no value, and its member stays as it was constructed.
template <class T, uint32_t Holds>
struct ScalarSetting : Holding<Holds> {
  static void read(const Context& context, Node node, T& target) {
    if (context.is_loading() && !node.is_constant()) return;
    const Value value = context.value(node);
    if constexpr (Holds == WEIR_HOLDS_TYPE) {
      target = value.type();
    } else if constexpr (std::is_arithmetic_v<T> || Holds == WEIR_HOLDS_DURATION) {
      target = value.as<T>();
    } else {
      target = T{value.text()};
    }
  }
};

template <>
struct Setting<std::string> : ScalarSetting<std::string, WEIR_HOLDS_TEXT> {};
template <>
struct Setting<bool> : ScalarSetting<bool, WEIR_HOLDS_BOOL> {};
template <>
struct Setting<int64_t> : ScalarSetting<int64_t, WEIR_HOLDS_INTEGER> {};
template <>
struct Setting<Path> : ScalarSetting<Path, WEIR_HOLDS_PATH> {};
template <>
struct Setting<Duration> : ScalarSetting<Duration, WEIR_HOLDS_DURATION> {};
template <>
struct Setting<Type> : ScalarSetting<Type, WEIR_HOLDS_TYPE> {};

template <uint32_t Holds>
struct Setting<Deferred<Holds>> : Holding<Holds> {
  static void read(const Context& /*context*/, Node node, Node& target) { target = node; }
};

template <class T>
struct Setting<MapOf<T>> : Holding<Setting<T>::holds, WEIR_SHAPE_MAP> {
  static void read(const Context& /*context*/, Node node, Node& target) { target = node; }
};

template <class T>
struct Setting<Located<T>> : Holding<Setting<T>::holds, Setting<T>::shapes> {
  static void read(const Context& context, Node node, Located<T>& target) {
    target.node = node;
    Setting<T>::read(context, node, target.value);
  }
};

template <class T>
struct Setting<Named<T>> : Holding<Setting<T>::holds, WEIR_SHAPE_MAP> {
  static void read(const Context& context, Node node, Named<T>& target) {
    target.name = node.key();
    target.node = node;
    Setting<T>::read(context, node, target.value);
  }
};

template <class T>
struct Setting<std::vector<T>>
    : Holding<Setting<T>::holds, Setting<T>::shapes == WEIR_SHAPE_MAP ? WEIR_SHAPE_MAP : WEIR_SHAPE_LIST> {
  static void read(const Context& context, Node node, std::vector<T>& target) {
    if (Setting<T>::holds != WEIR_HOLDS_VALUE && context.is_loading() && !node.is_constant()) return;
    for (const Node item : node.items()) Setting<T>::read(context, item, target.emplace_back());
  }
};

}  // namespace detail

// Text given to a Property or a Spec must live for ever, as literals do.
class Property {
 public:
  Property(std::string_view name, uint32_t holds, uint32_t shapes) {
    abi_.size = sizeof abi_;
    abi_.name = to_abi(name);
    abi_.holds = holds;
    abi_.shapes = shapes;
  }

  Property& doc(std::string_view text) { return set(abi_.description, text); }
  // The default, as a user would write it.
  Property& fallback(std::string_view text) { return set(abi_.fallback, text); }
  // Separated by spaces.
  Property& choices(std::string_view values) { return set(abi_.choices, values); }
  Property& of_kind(std::string_view kind) { return set(abi_.extension_kind, kind); }
  Property& required() { return flag(WEIR_PROPERTY_REQUIRED); }
  Property& secret() { return flag(WEIR_PROPERTY_SECRET); }
  Property& fixed() { return flag(WEIR_PROPERTY_FIXED); }
  Property& shorthand() { return flag(WEIR_PROPERTY_SHORTHAND); }
  Property& keys_are_assigned() { return flag(WEIR_PROPERTY_KEYS_ASSIGNED); }
  Property& keys_are_declared() { return flag(WEIR_PROPERTY_KEYS_ASSIGNED | WEIR_PROPERTY_KEYS_DECLARED); }
  Property& condition() { return flag(WEIR_PROPERTY_CONDITION); }
  Property& given_rows() { return flag(WEIR_PROPERTY_GIVEN_ROWS); }
  Property& shows_nulls() { return flag(WEIR_PROPERTY_SHOWS_NULLS); }
  Property& or_records() { return flag(WEIR_PROPERTY_RECORDS); }
  Property& or_list() {
    abi_.shapes |= WEIR_SHAPE_LIST;
    return *this;
  }
  // Declares a key that each of this property's extensions has too, and returns it.
  Property& shared_key(std::string_view name, uint32_t holds = WEIR_HOLDS_TEXT,
                       uint32_t shapes = WEIR_SHAPE_ONE) {
    Property& key = *shared_.emplace_back(std::make_unique<Property>(name, holds, shapes));
    shared_abi_.push_back(key.abi());
    abi_.shared = shared_abi_.data();
    abi_.shared_count = shared_abi_.size();
    return key;
  }

  const weir_property* abi() const { return &abi_; }

 private:
  Property& set(weir_str& member, std::string_view text) {
    member = to_abi(text);
    return *this;
  }
  Property& flag(uint64_t value) {
    abi_.flags |= value;
    return *this;
  }

  weir_property abi_{};
  std::vector<std::unique_ptr<Property>> shared_;
  std::vector<const weir_property*> shared_abi_;
};

// A type that says nothing about transactions is refused inside one. It declares its validation by
// having the members `check` (structure, on load) and `validate` (the outside world).
template <class T>
class Spec {
 public:
  Spec& type(std::string_view name) {
    abi_.type = to_abi(name);
    return *this;
  }
  Spec& summary(std::string_view text) {
    abi_.summary = to_abi(text);
    return *this;
  }
  Spec& no_side_effects() { return support(WEIR_NO_SIDE_EFFECTS, 0); }
  Spec& transactional() { return support(WEIR_TRANSACTIONAL, 0); }
  // Transactional, and takes effect whole or not at all even outside a transaction.
  Spec& atomic() { return support(WEIR_TRANSACTIONAL, WEIR_EXTENSION_ATOMIC); }
  // A connector whose transactions lock the whole database.
  Spec& one_writer() { return support(WEIR_TRANSACTIONAL, WEIR_EXTENSION_ONE_WRITER); }
  // A function that uses an argument only where those before it are NULL.
  Spec& falls_back() { return support(WEIR_NO_SIDE_EFFECTS, WEIR_EXTENSION_FALLS_BACK); }
  Spec& two_phase() { return support(WEIR_TWO_PHASE, 0); }

  Spec& needs_transaction() { return support(WEIR_TRANSACTIONAL, WEIR_EXTENSION_NEEDS_TRANSACTION); }
  Spec& loose_types() { return support(abi_.transactions, WEIR_EXTENSION_LOOSE_TYPES); }
  Spec& commits_last() { return support(abi_.transactions, WEIR_EXTENSION_COMMITS_LAST); }

  // The member's type decides what the property holds.
  template <class Member, class Owner>
  Property& field(std::string_view name, Member Owner::* member) {
    using Setting = detail::Setting<Member>;
    readers_.push_back([member](const Context& context, Node node, T& target) {
      Setting::read(context, node, target.*member);
    });
    properties_.push_back(std::make_unique<Property>(name, Setting::holds, Setting::shapes));
    property_abi_.push_back(properties_.back()->abi());
    abi_.properties = property_abi_.data();
    abi_.property_count = property_abi_.size();
    return *properties_.back();
  }

  void read(const Context& context, Node settings, T& target) const {
    for (size_t i = 0; i < readers_.size(); ++i) {
      if (const Node node = settings.find(from_abi(property_abi_[i]->name)))
        readers_[i](context, node, target);
    }
  }

  weir_extension& abi() { return abi_; }

 private:
  Spec& support(uint32_t transactions, uint32_t flags) {
    abi_.transactions = transactions;
    abi_.flags |= flags;
    return *this;
  }

  weir_extension abi_{};
  std::vector<std::unique_ptr<Property>> properties_;
  std::vector<const weir_property*> property_abi_;
  std::vector<std::function<void(const Context&, Node, T&)>> readers_;
};

}  // namespace weir
