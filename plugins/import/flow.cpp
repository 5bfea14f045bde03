#include "flow.hpp"

#include <weir/kit/sql_text.hpp>

#include "tasks.hpp"
#include "types.hpp"

namespace ssis {

namespace {

// The start of each class id that is a GUID.
const std::map<std::string, std::string_view> kinds_by_guid{
    {"OLEDBDestination", "4ADA7EAA 5A0B62E8 E2568105-9550-4F71-A638-B7FE42E66922"},
    {"RawSource", "E2568105-9550-4F71-A638-B7FE42E66930"},
    {"RawDestination", "E2568105-9550-4F71-A638-B7FE42E66933"},
    {"OLEDBSource", "165A526D 2C0A8BE5 BCEFE59B"},
    {"FlatFileSource", "5ACD952A 90C7770B D23FD76B"},
    {"FlatFileDestination", "8DA75FED A1DF9F6D D658C424"},
    {"DerivedColumn", "2932025B 49928E82 9CF90BF0"},
    {"DataConvert", "62B1106C BD06A22E C3BF62C8"},
    {"Lookup", "0FB4AABB 27648839 671046B0"},
    {"ConditionalSplit", "3AE878C6 53A228EE 7F88F654"},
    {"RowCount", "150E6007 DE50D3C7 E2697D8C"},
    {"OLEDBCommand", "8E61C8F6 93FFEC66 C60ACAD1"},
    {"RecordsetDestination", "167AF7E9 C457FD7E FFF3C376"},
    {"ExcelSource", "8C084929 A4B1E1C8 B551FCA8"},
    {"ExcelDestination", "4963CAED"},
    {"Sort", "07127A7C 5B1A3FF5 F1CEE4CE-066D-4FBE-9DC4-CD97"},
    {"Multicast", "1ACA4459 EC139FBC F1CEE4CE-066D-4FBE-9DC4-4C69"},
    {"UnionAll", "4D9F9B7C B594E9A8 C5E47A29"},
    {"SQLServerDestination", "5244B484 E4B61516 F452EAF3"},
    {"MergeJoin", "0D598A60 14D43A4F A18A4D58"},
    {"Aggregate", "5B201335 9ABE8DF3 F40CF2A6"},
    {"CharacterMap", "2D9FDEDD C86C867A DEC33219"},
    {"Inserter", "9053CAE0 B0779BAF C8AEEE54"},
    {"Extractor", "86151302 A9823821 DE059577"},
    {"Lineage", "18C6AD8E 32711D35 4FCE8297"},
    {"Cache", "A236DD44 BF818E79"},
    {"RowSampling", "19FBD9D1 284A868A A44C46A3"},
    {"UnPivot", "CDEA2A77"},
    {"Pivot", "49EB1DDB"}};

// Such as OLEDBSource, however the file spells it.
std::string kind_of_component(const Element& component) {
  const std::string given = component.get("UserComponentTypeName", component.get("componentClassID"));
  if (!given.starts_with('{')) return class_name(given);
  const std::string id = weir::ascii_upper(given);
  for (const auto& [kind, starts] : kinds_by_guid) {
    for (const std::string& start : weir::split(starts, ' ')) {
      if (id.starts_with('{' + start)) return kind;
    }
  }
  const std::string contact = component.get("contactInfo");
  return replaced(contact.empty() ? id : contact.substr(0, contact.find(';')), " ", "");
}

Converters all_converters() {
  Converters all;
  for (const Converters& some :
       {database_converters(), file_converters(), row_converters(), keyed_converters()}) {
    for (const auto& [kind, convert] : some) all[weir::ascii_lower(kind)] = convert;
  }
  return all;
}

std::string plain_port(const std::string& name) { return replaced(name, ".", "_"); }

}  // namespace

std::string lineage_in(const Element& owner, const std::string& property) {
  const std::string text = owner.get(property);
  return text.starts_with("#{") ? text.substr(2, text.size() - 3) : text;
}

std::string null_like(const Element& column) { return format("NULL({})", cast_name(type_of_column(column))); }

std::string cache_variable(const Element& manager) { return plain_name("cache_" + manager.name()); }

std::string Stream::name_of(std::string_view lineage) const {
  for (const Column& column : columns) {
    if (!lineage.empty() && column.lineage == lineage) return column.name;
  }
  throw Error("it reads the column {}, which its input lacks", lineage.substr(lineage.rfind(".Columns") + 1))
      .hint("open and mend it in SSIS");
}

std::string Stream::add(const std::string& lineage, const std::string& wanted) {
  const std::string plain = replaced(replaced(wanted, "[", "("), "]", ")");
  std::string name = plain;
  const auto is_taken = [&name](const Column& other) { return same_name(other.name, name); };
  for (int number = 2; std::ranges::any_of(columns, is_taken); ++number)
    name = format("{} {}", plain, number);
  columns.push_back({lineage, name});
  return name;
}

std::string Stream::replace(const std::string& lineage) {
  std::string name = name_of(lineage);
  const auto shares_it = [&](const Column& other) {
    return other.name == name && !other.lineage.empty() && other.lineage != lineage;
  };
  if (std::ranges::none_of(columns, shares_it)) return name;
  std::erase_if(columns, [&](const Column& column) { return column.lineage == lineage; });
  return add(lineage, name);
}

Stream Stream::carried_to(const Element& output, const std::string& property) const {
  Stream carried{from, {}};
  for (const Element* column : output.all("outputColumn"))
    carried.columns.push_back({column->get("lineageId"), name_of(lineage_in(*column, property))});
  for (const Column& column : columns) carried.columns.push_back({"", column.name});
  return carried;
}

Step::Step(Flow& given_flow, const Element& component)
    : package(given_flow.package), xml(component), flow(given_flow) {
  for (const Element* port : xml.all("input")) {
    const auto path = flow.start_by_end_.find(port->id());
    if (path != flow.start_by_end_.end()) inputs_.emplace_back(port, flow.streams_[path->second]);
  }
}

Yaml& Step::add(const char* type, Stream& stream, std::string_view role) {
  const std::string above = flow.components_.empty() ? "" : flow.components_.back()["name"].text();
  Yaml& component = flow.components_.emplace_back();
  const std::string name = flow.new_name(role.empty() ? xml.name() : format("{} ({})", xml.name(), role));
  component["name"] = name;
  component["type"] = type;
  if (const std::string text = package.description_of(xml); role.empty() && !text.empty())
    component["description"] = text;
  if (!stream.from.empty() && stream.from != above) component["input"] = stream.from;
  flow.note_reader(stream.from);
  stream.from = name;
  return component;
}

void Step::derive(Stream& stream, const Yaml& columns, std::string_view role) {
  if (columns.is_set()) add("derived_column", stream, role)["columns"] = columns;
}

const Element& Step::input_port(size_t index) const {
  if (index >= inputs_.size()) throw Error("an input of it is not connected").hint("remove it");
  return *inputs_[index].first;
}

Stream Step::input(size_t index) const {
  input_port(index);
  return inputs_[index].second;
}

std::vector<const Element*> Step::outputs() const {
  std::vector<const Element*> ports = xml.all("output");
  std::erase_if(ports, [](const Element* port) { return port->is("isErrorOut"); });
  return ports;
}

const Element& Step::output(size_t index) const {
  if (index >= outputs().size()) throw Error("it lacks an output");
  return *outputs()[index];
}

bool Step::is_read(const Element& port) const {
  return std::ranges::any_of(flow.start_by_end_,
                             [&port](const auto& path) { return path.second == port.id(); });
}

void Step::give(const Element& port, Stream stream) { flow.streams_[port.id()] = std::move(stream); }

bool Step::set_dispositions(Yaml& component, const std::vector<const Element*>& parts, bool has_truncation) {
  bool redirects = false;
  for (const auto& [attribute, key] :
       {std::pair("errorRowDisposition", "on_error"), {"truncationRowDisposition", "on_truncation"}}) {
    std::set<std::string> chosen;
    for (const Element* part : parts) chosen.insert(part->get(attribute, "NotUsed"));
    chosen.erase("NotUsed");
    if (chosen.empty() || (!has_truncation && key == std::string_view("on_truncation"))) continue;
    const std::string kept = chosen.contains("RedirectRow")     ? "redirect"
                             : chosen.contains("FailComponent") ? "fail"
                                                                : "ignore";
    if (chosen.size() > 1)
      package.note(format("The columns of '{}' differ in their {}. All have {}: {}.", xml.name(), attribute,
                          key, kept));
    if (kept != "fail") component[key] = kept;
    redirects = redirects || kept == "redirect";
  }
  return redirects;
}

void Step::give_errors(Stream rejected, bool redirects, const std::string& port) {
  if (redirects) {
    rejected.from += '.' + port;
    flow.require_reader(rejected.from);
  }
  for (const Element* output : xml.all("output")) {
    if (!output->is("isErrorOut") || !is_read(*output)) continue;
    if (!redirects) add("filter", rejected, "no errors")["where"] = "FALSE";
    if (redirects && port == "error") {
      // So that a later component can redirect these rows again.
      const std::string message = rejected.add("", "ErrorDescription");
      Yaml& select = add("select", rejected, "errors");
      select["drop"] = Texts{"error_column"};
      select["rename"][message] = "error_message";
    }
    Yaml codes;
    for (const Element* column : output->all("outputColumn")) {
      const bool is_row = column->name().ends_with("Error Output Column");
      if (is_row && redirects) {
        rejected.columns.push_back({column->get("lineageId"), "error_text"});
      } else if (is_row || column->name() == "ErrorCode" || column->name() == "ErrorColumn") {
        codes[rejected.add(*column)] = is_row ? "\"\"" : column->name() == "ErrorCode" ? "-1" : "0";
      } else {
        rejected.columns.push_back({column->get("lineageId"), column->name()});
      }
    }
    if (redirects)
      package.note(
          "On an error output, ErrorCode is -1 and ErrorColumn is 0. ErrorDescription tells the cause.");
    derive(rejected, codes, "error codes");
    give(*output, rejected);
  }
}

Value Step::property(const std::string& name) {
  return package.property(flow.task, format("[{}].[{}]", xml.name(), name), xml.get(name));
}

std::string Step::expression(const Element& owner, const Stream& stream) {
  return package.expression(owner.get("Expression"),
                            [&stream](const std::string& lineage) { return stream.name_of(lineage); });
}

std::string Step::external_name(const Element& port, const Element& column) {
  for (const Element* external : port.all("externalMetadataColumn")) {
    if (external->id() == column.get("externalMetadataColumnId")) return external->name();
  }
  return column.tag == "outputColumn" ? column.name() : "";
}

std::vector<std::pair<std::string, std::string>> Step::mapped_columns(const Stream& stream) const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Element* external : input_port().all("externalMetadataColumn")) {
    for (const Element* column : input_port().all("inputColumn")) {
      if (column->get("externalMetadataColumnId") == external->id())
        pairs.emplace_back(external->name(), stream.name_of(*column));
    }
  }
  return pairs;
}

int64_t Step::locale() const {
  int64_t innermost = 1033;
  for (const Element* scope : package.scopes()) {
    if (const int64_t own = scope->number("LocaleID", scope->number("localeId")); own > 0) innermost = own;
  }
  return innermost;
}

Flow::Flow(Package& given_package, const Element& given_task) : package(given_package), task(given_task) {
  for (const Element* path : task.data().all("path"))
    start_by_end_[path->get("endId")] = path->get("startId");
}

std::string Flow::new_name(const std::string& wanted) {
  std::string name = plain_port(wanted);
  for (int number = 2; !names_.insert(name).second; ++number)
    name = format("{} {}", plain_port(wanted), number);
  return name;
}

void Flow::note_reader(const std::string& output) {
  read_.insert(output);
  read_.insert(output.substr(0, output.find('.')) + '.');
}

void Flow::convert(const Element& component) {
  static const Converters converters = all_converters();
  const Package::Scope scope(package, component);
  const size_t count = components_.size();
  const std::set<std::string> names = names_;
  const std::set<std::string> must_be_read = must_be_read_;
  try {
    const std::string kind = kind_of_component(component);
    const auto found = converters.find(weir::ascii_lower(kind));
    if (found == converters.end())
      throw(kind.starts_with("ScriptComponent") ? Error("it is a .NET script") : Error("it is a {}", kind))
          .hint("write it as a script or sql component");
    Step step(*this, component);  // NOLINT(misc-const-correctness): the converter changes it
    found->second(step);
    for (const auto& [name, text] : task.expressions) {
      if (name.starts_with('[' + component.name() + "].") && !task.asked.contains('=' + name))
        throw Error("an expression sets {}, which is fixed in weir", name);
    }
  } catch (const Error& error) {
    components_.resize(count);
    names_ = names;
    must_be_read_ = must_be_read;
    stand_in(component, error);
  }
}

void Flow::stand_in(const Element& component, const Error& reason) {
  for (const auto& [name, text] : task.expressions) {
    if (name.starts_with('[' + component.name() + "].")) task.asked.insert('=' + name);
  }
  Step step(*this, component);
  std::set<std::string> columns;
  component.walk([&columns](const Element& part) {
    if (part.tag == "inputColumn" || part.tag == "outputColumn")
      columns.insert(part.get("cachedName", part.name()));
  });
  columns.erase("");
  Stream own;
  Yaml& out = step.add("unconverted", own);
  out.merge(package.unconverted(&component, reason, {columns.begin(), columns.end()}));
  for (size_t i = 0; i < step.input_count(); ++i) {
    out["inputs"].push(step.input(i).from);
    note_reader(step.input(i).from);
  }
  for (const Element* port : component.all("output")) {
    if (!step.is_read(*port)) continue;
    const bool passes_rows_on = port->get("synchronousInputId", "0") != "0" && step.input_count() > 0;
    Stream stream = passes_rows_on ? step.input() : Stream();
    stream.from = own.from + '.' + plain_port(port->name());
    for (const Element* column : port->all("outputColumn")) stream.add(*column);
    out["outputs"].push(plain_port(port->name()));
    step.give(*port, stream);
  }
}

Yaml Flow::convert() {
  std::vector<const Element*> waiting = task.data().all("component");
  const auto is_ready = [this](const Element* component) {
    const std::vector<const Element*> ports = component->all("input");
    return std::ranges::all_of(ports, [this](const Element* port) {
      return !start_by_end_.contains(port->id()) || streams_.contains(start_by_end_.at(port->id()));
    });
  };
  while (!waiting.empty()) {
    // One that goes on from what is there comes before a new source.
    auto next = std::ranges::find_if(
        waiting, [&](const Element* each) { return is_ready(each) && !each->all("input").empty(); });
    if (next == waiting.end()) next = std::ranges::find_if(waiting, is_ready);
    if (next == waiting.end()) throw Error("its paths do not connect '{}' to a source", waiting[0]->name());
    convert(**next);
    waiting.erase(next);
  }

  Yaml out;
  out["type"] = components_.empty() ? "sequence" : "data_flow";
  if (components_.empty()) out["tasks"] = Texts();
  for (Yaml& component : components_) {
    const std::string type = component["type"].text();
    const std::string name = component["name"].text();
    const bool ends_rows =
        type.ends_with("destination") || kit::is_among(type, {"row_count", "db_command", "unconverted"});
    if (!ends_rows && !read_.contains(name + '.'))
      require_reader(type == "conditional_split" ? name + ".default" : name);
  }
  // SSIS lets rows end anywhere.
  for (const std::string& output : must_be_read_) {
    if (read_.contains(output)) continue;
    Yaml& end = components_.emplace_back();
    end["name"] = new_name(output + " (discarded)");
    end["type"] = "row_count";
    end["input"] = output;
    end["into"] = "discarded_rows";
    out["variables"]["discarded_rows"] = "0";
  }
  for (const Yaml& component : components_) out["components"].push(component);
  for (const char* tuning : {"DefaultBufferMaxRows", "DefaultBufferSize", "EngineThreads",
                             "BLOBTempStoragePath", "BufferTempStoragePath"})
    task.asked.insert(format("={}", tuning));
  return out;
}

Yaml convert_flow(Package& package, const Element& task) { return Flow(package, task).convert(); }

}  // namespace ssis
