// A data flow's components. SSIS knows a column by its lineage id, and weir by its name.
#pragma once

#include "package.hpp"

namespace ssis {

// The rows on an output.
struct Stream {
  struct Column {
    std::string lineage;  // empty for one that only weir's rows have
    std::string name;
  };

  std::string from;
  std::vector<Column> columns;

  std::string name_of(std::string_view lineage) const;
  // The name of an input column.
  std::string name_of(const Element& input_column) const { return name_of(input_column.get("lineageId")); }
  // Returns the name, which is another if that one is taken.
  std::string add(const std::string& lineage, const std::string& wanted);
  std::string add(const Element& output_column) {
    return add(output_column.get("lineageId"), output_column.name());
  }
  // Returns the name under which a column's new value goes.
  std::string replace(const std::string& lineage);
  // Gives the columns of an output that has lineage ids of its own. Each `property` refers to one of these.
  Stream carried_to(const Element& output, const std::string& property) const;
};

class Flow;

// One of SSIS's components, which may take several of weir's.
class Step {
 public:
  Step(Flow& flow, const Element& component);

  // Adds a component that reads the stream, if that comes from anywhere, and makes it the stream's source.
  // The step's own has no `role`.
  Yaml& add(const char* type, Stream& stream, std::string_view role = "");
  // Adds a derived_column, unless there is nothing to derive.
  void derive(Stream& stream, const Yaml& columns, std::string_view role);

  const Element& input_port(size_t index = 0) const;
  Stream input(size_t index = 0) const;
  size_t input_count() const { return inputs_.size(); }
  // All but the error output.
  std::vector<const Element*> outputs() const;
  const Element& output(size_t index = 0) const;
  bool is_read(const Element& port) const;
  void give(const Element& port, Stream stream);

  // Sets on_error and on_truncation from the dispositions of these parts. Returns whether it redirects.
  bool set_dispositions(Yaml& component, const std::vector<const Element*>& parts,
                        bool has_truncation = true);
  // Gives the error output, whose rows are those of `rejected` if it `redirects`, and otherwise none.
  void give_errors(Stream rejected, bool redirects, const std::string& port = "error");

  Value property(const std::string& name);
  std::string expression(const Element& owner, const Stream& stream);
  // The name of the external column that an input's or output's column is mapped to.
  static std::string external_name(const Element& port, const Element& column);
  // NAME: COLUMN for each mapped input column, in the destination's order.
  std::vector<std::pair<std::string, std::string>> mapped_columns(const Stream& stream) const;
  int64_t locale() const;

  Package& package;
  const Element& xml;
  Flow& flow;

 private:
  std::vector<std::pair<const Element*, Stream>> inputs_;
};

class Flow {
 public:
  Flow(Package& given_package, const Element& given_task);

  Yaml convert();
  // Something must read it.
  void require_reader(const std::string& output) { must_be_read_.insert(output); }
  void note_reader(const std::string& output);

  Package& package;
  const Element& task;

 private:
  friend class Step;

  void convert(const Element& component);
  void stand_in(const Element& component, const Error& reason);
  std::string new_name(const std::string& wanted);

  std::list<Yaml> components_;
  std::set<std::string> names_{"-"};
  std::map<std::string, std::string> start_by_end_;  // of each path
  std::map<std::string, Stream> streams_;            // by their output's id
  std::set<std::string> must_be_read_;
  std::set<std::string> read_;
};

// A reference to a column, which may be written #{ID}.
std::string lineage_in(const Element& owner, const std::string& property);

// A NULL of a column's type.
std::string null_like(const Element& column);

// The variable that stands for a Cache connection manager.
std::string cache_variable(const Element& manager);

using Converters = std::map<std::string, void (*)(Step&)>;
Converters database_converters();
Converters file_converters();
Converters row_converters();
Converters keyed_converters();

}  // namespace ssis
