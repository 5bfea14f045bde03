// The base of a destination whose rows are encoded as text, in parallel, and written in order.
#pragma once

#include <weir/component.hpp>
#include <weir/kit/builder.hpp>
#include <weir/kit/file_target.hpp>
#include <weir/kit/spelling.hpp>

namespace weir::kit {

// Keeps its memory, and grows without clearing it.
class TextBuffer {
 public:
  TextBuffer() { bytes_.reserve(1); }

  void add(std::string_view text) {
    if (size_ + text.size() >= bytes_.capacity()) bytes_.reserve(2 * (size_ + text.size()));
    size_ += text.copy(bytes_.data() + size_, text.size());
  }
  std::string_view text() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  Buffer bytes_;
  size_t size_ = 0;
};

class TextDestination : public Component {
 public:
  template <class T>
  static void describe_destination(Spec<T>& spec) {
    spec.transactional();
    spec.field("path", &TextDestination::path_).required().doc("The file. Its folder is made if need be.");
    spec.field("columns", &TextDestination::choice_)
        .or_list()
        .doc("A list of columns, or NEW_NAME: COLUMN. By default, all.");
    describe_if_exists(spec, &TextDestination::if_exists_);
  }

  void validate(Context& /*context*/) { target_.emplace(path_, if_exists_); }

  void ports(Ports& ports) override { ports.input().parallel(); }
  std::vector<Schema> bind(Context& context) override;
  void open(Context& context) override;
  std::unique_ptr<Worker> worker(Context& context) override;
  void finish(Context& context) override;
  void publish(Context& context) override { target_.value().publish(context); }

 protected:
  // The chosen columns, and the same as text.
  struct Rows {
    std::vector<Column> values;
    std::vector<Column> texts;
  };

  virtual void prepare(const Schema& columns) = 0;
  // On many threads at once. It may throw.
  virtual void encode(const Rows& rows, size_t row, TextBuffer& out) const = 0;

  // One at a time, in order.
  virtual void begin(const File& draft) = 0;
  virtual void write(const File& draft, std::string_view text, uint64_t /*rows*/) { draft.write(text); }
  virtual void end(const Context& context, const File& draft) = 0;

  const std::string& path() const { return path_.value.text; }

 private:
  class Writer;

  Located<Path> path_;
  ColumnChoice choice_;
  std::string if_exists_;
  ChosenColumns columns_;
  std::optional<FileTarget> target_;
  File draft_;
};

}  // namespace weir::kit
