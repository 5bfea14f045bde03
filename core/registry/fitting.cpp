#include "core/registry/fitting.hpp"

#include <weir/error.hpp>

#include "core/registry/table_defaults.hpp"

#include <cstring>
#include <list>

namespace weir::core {

namespace {

template <class Struct>
Struct padded_copy(const Struct* given) {
  Struct copy{};
  if (given != nullptr) std::memcpy(&copy, given, std::min<uint64_t>(given->size, sizeof copy));
  copy.size = sizeof copy;
  return copy;
}

Error incomplete(std::string_view needs) { return Error("its declaration is incomplete").hint("{}", needs); }

Error too_new(std::string_view what) {
  return Error("{} is unknown to this weir", what).hint("the plugin needs a newer weir");
}

struct Properties {
  std::list<weir_property> copies;
  std::list<std::vector<const weir_property*>> lists;

  const weir_property* const* fit(const weir_property* const* given, uint64_t count) {
    std::vector<const weir_property*>& list = lists.emplace_back();
    for (uint64_t i = 0; i < count; ++i) {
      weir_property& copy = copies.emplace_back(padded_copy(given == nullptr ? nullptr : given[i]));
      if (copy.name.size == 0 || copy.shapes == 0)
        throw incomplete("each property needs a size, name and shapes");
      if (copy.holds > WEIR_HOLDS_ROW_SQL) throw too_new(format("what '{}' holds", from_abi(copy.name)));
      copy.shared = fit(copy.shared, copy.shared_count);
      list.push_back(&copy);
    }
    return list.data();
  }
};

// A table is its size, and then only functions.
std::vector<char> fit_table(const void* given, const TableDefaults& known) {
  const auto* defaults = static_cast<const char*>(known.defaults);
  uint64_t size = 0;
  std::memcpy(&size, given, sizeof size);
  std::vector<char> table(defaults, defaults + known.size);
  for (size_t at = sizeof size; at < table.size(); at += sizeof(void*)) {
    uintptr_t function = 0;
    if (at + sizeof function <= size)
      std::memcpy(&function, static_cast<const char*>(given) + at, sizeof function);
    if (function == 0) std::memcpy(&function, defaults + at, sizeof function);
    if (function == 0) {
      throw Error("its table {} lacks function {}", known.id, (at - sizeof size) / sizeof function + 1)
          .hint("set the table's size with sizeof, and fill each member that is not optional");
    }
    std::memcpy(&table[at], &function, sizeof function);
  }
  return table;
}

// The plugin's functions are given its own struct, which may be the start of a larger one.
class Extension : public weir_extension {
 public:
  explicit Extension(const weir_extension* given) : weir_extension(padded_copy(given)), given_(given) {
    if (kind.size == 0 || type.size == 0 || table == nullptr || create == nullptr || destroy == nullptr)
      throw incomplete("each type needs a size, kind, name, table, create and destroy");
    try {
      if (transactions > WEIR_TWO_PHASE) throw too_new("its transaction support");
      properties = properties_.fit(properties, property_count);
      fit_tables();
    } catch (Error& error) {
      throw error.within(format("the {} '{}'", from_abi(kind), from_abi(type)));
    }
    table = [](const weir_extension* self, weir_str id) {
      return static_cast<const Extension*>(self)->find(id);
    };
    create = [](const weir_extension* self, weir_context* context, const weir_node* settings, void** instance,
                const weir_report* report) {
      const weir_extension* own = static_cast<const Extension*>(self)->given_;
      return own->create(own, context, settings, instance, report);
    };
  }

 private:
  void fit_tables() {
    for (const TableDefaults& known : table_defaults()) {
      if (known.kind != from_abi(kind)) continue;
      const void* offered = given_->table(given_, to_abi(known.id));
      if (offered != nullptr) tables_.emplace_back(known.id, fit_table(offered, known));
      if (offered == nullptr && !known.is_optional)
        throw Error("it does not offer {}", known.id).hint("its `table` must return that for this id");
    }
  }

  const void* find(weir_str id) const {
    for (const auto& [known, bytes] : tables_) {
      if (known == from_abi(id)) return bytes.data();
    }
    return given_->table(given_, id);
  }

  const weir_extension* given_;
  Properties properties_;
  std::vector<std::pair<std::string_view, std::vector<char>>> tables_;
};

struct Plugin : weir_plugin {
  explicit Plugin(const weir_plugin& given) : weir_plugin(padded_copy(&given)) {
    if (extensions == nullptr || extension_count == 0)
      throw incomplete("a plugin needs a size, and a type or more");
    for (uint64_t i = 0; i < extension_count; ++i) list.push_back(&copies.emplace_back(extensions[i]));
    extensions = list.data();
  }

  std::list<Extension> copies;
  std::vector<const weir_extension*> list;
};

}  // namespace

const weir_plugin& fitted(const weir_plugin& given) {
  static auto& all = *new std::list<Plugin>;
  return all.emplace_back(given);
}

}  // namespace weir::core
