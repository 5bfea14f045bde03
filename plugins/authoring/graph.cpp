#include "authoring.hpp"

#include <map>

namespace authoring {

namespace {

using weir::format;

struct Box {
  std::string id;
  std::string label;
  size_t depth;
  bool is_part = false;
  bool has_contents = false;
};

struct Arrow {
  size_t from;
  size_t to;
  std::string label;
  bool is_for_failure = false;
};

// Boxes come in the order of the tree.
struct Drawing {
  explicit Drawing(const std::vector<weir::TaskInfo>& tasks) {
    std::map<std::string, size_t> by_path;
    for (const weir::TaskInfo& task : tasks) {
      const size_t slash = task.path.rfind('/');
      const size_t depth =
          slash == std::string::npos ? 0 : boxes[by_path.at(task.path.substr(0, slash))].depth + 1;
      std::string label = format("{}\n{}", task.path.substr(slash + 1), task.type);
      if (const weir::Node condition = task.settings.find("if"))
        label += format("\nif {}", condition.source());
      if (task.after.size() > 1 && task.settings.find("join").source() == "any") label += "\nafter any";
      by_path[task.path] = add(label, depth, false);
      add_parts(task, depth + 1);
    }
    for (const weir::TaskInfo& task : tasks) {
      for (const weir::TaskInfo::Constraint& after : task.after) {
        std::vector<std::string> terms;
        if (after.result != "success") terms.push_back(after.result);
        if (!after.condition.empty()) terms.push_back("if " + after.condition);
        arrows.push_back(
            {by_path.at(after.task), by_path.at(task.path), weir::join(terms), after.result == "failure"});
      }
    }
  }

  size_t add(std::string label, size_t depth, bool is_part) {
    if (!boxes.empty() && depth > boxes.back().depth) boxes.back().has_contents = true;
    boxes.push_back({format("n{}", boxes.size()), std::move(label), depth, is_part});
    return boxes.size() - 1;
  }

  void add_parts(const weir::TaskInfo& task, size_t depth) {
    std::map<std::string, size_t> by_name;
    const auto part = [&](const std::string& name) {
      return by_name.contains(name) ? by_name[name] : by_name[name] = add(name, depth, true);
    };
    for (const weir::Port& port : task.ports) {
      const size_t from = part(port.node);
      for (const std::string& reader : port.readers)
        arrows.push_back({from, part(reader), port.is_main ? "" : port.name});
    }
  }

  // `line(box)` opens each that has contents, and `closer` ends it.
  template <class Line>
  std::string nested(Line line, std::string_view closer) const {
    std::string text;
    const auto put = [&text](size_t depth, std::string_view words) {
      text += format("{}{}\n", std::string(2 * depth + 2, ' '), words);
    };
    for (size_t i = 0; i < boxes.size(); ++i) {
      put(boxes[i].depth, line(boxes[i]));
      const size_t next_depth = i + 1 < boxes.size() ? boxes[i + 1].depth : 0;
      for (size_t depth = boxes[i].depth; depth > next_depth; --depth) put(depth - 1, closer);
    }
    return text;
  }

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
};

std::string for_mermaid(std::string_view label) {
  std::string text;
  for (const char c : label) {
    const bool is_markup = std::string_view("\"#&<>`|%*\\$:").contains(c);
    text += c == '\n' ? "<br>" : is_markup ? format("#{};", int{c}) : std::string(1, c);
  }
  return format("\"{}\"", text);
}

std::string for_dot(std::string_view label) {
  std::string text;
  for (const char c : label)
    text += c == '\n'               ? "\\n"
            : c == '&'              ? "&amp;"
            : c == '"' || c == '\\' ? format("\\{}", c)
                                    : std::string(1, c);
  return format("\"{}\"", text);
}

std::string on_one_line(std::string label) {
  for (size_t at = label.find('\n'); at != std::string::npos; at = label.find('\n'))
    label.replace(at, 1, " · ");
  return label;
}

}  // namespace

std::string as_mermaid(const std::vector<weir::TaskInfo>& tasks) {
  const Drawing drawing(tasks);
  const auto line = [](const Box& box) {
    if (box.has_contents) return format("subgraph {} [{}]", box.id, for_mermaid(on_one_line(box.label)));
    return format(box.is_part ? "{}([{}])" : "{}[{}]", box.id, for_mermaid(box.label));
  };
  std::string text = "flowchart TD\n" + drawing.nested(line, "end");
  for (const Arrow& arrow : drawing.arrows) {
    text += format("  {} {}{} {}\n", drawing.boxes[arrow.from].id, arrow.is_for_failure ? "-.->" : "-->",
                   arrow.label.empty() ? "" : format("|{}|", for_mermaid(arrow.label)),
                   drawing.boxes[arrow.to].id);
  }
  return text;
}

std::string as_dot(const std::vector<weir::TaskInfo>& tasks) {
  const Drawing drawing(tasks);
  const auto line = [](const Box& box) {
    if (box.has_contents)
      return format("subgraph cluster_{} { label={};", box.id, for_dot(on_one_line(box.label)));
    return format("{} [label={}{}];", box.id, for_dot(box.label), box.is_part ? ", style=rounded" : "");
  };
  // An arrow must end at a node: the first or last within a cluster, and is cut off at its edge.
  const auto end_at = [&boxes = drawing.boxes](size_t box, bool is_tail) {
    size_t node = box;
    while (boxes[node].has_contents ||
           (is_tail && node + 1 < boxes.size() && boxes[node + 1].depth > boxes[box].depth))
      ++node;
    return std::pair(
        boxes[node].id,
        node == box ? "" : format(", {}=cluster_{}", is_tail ? "ltail" : "lhead", boxes[box].id));
  };
  std::string text = "digraph package {\n  compound=true;\n  node [shape=box];\n" + drawing.nested(line, "}");
  for (const Arrow& arrow : drawing.arrows) {
    const auto [tail, from_cluster] = end_at(arrow.from, true);
    const auto [head, to_cluster] = end_at(arrow.to, false);
    text += format("  {} -> {} [label={}{}{}{}{}];\n", tail, head, for_dot(arrow.label),
                   arrow.is_for_failure ? ", style=dashed, color=red" : "", from_cluster, to_cluster,
                   from_cluster.empty() && to_cluster.empty() ? "" : ", minlen=2");
  }
  return text + "}\n";
}

}  // namespace authoring
