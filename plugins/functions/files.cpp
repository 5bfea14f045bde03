// Functions of paths, and of the files that they name. Both / and \ end a folder's name.
#include <weir/kit/moment.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include "functions.hpp"

#include <filesystem>
#include <ranges>

namespace functions {

namespace {

bool is_separator(char c) { return c == '/' || c == '\\'; }

std::string_view name_of(std::string_view path) {
  return {std::ranges::find_if(std::views::reverse(path), is_separator).base(), path.end()};
}

std::string_view extension_of(std::string_view path) {
  const std::string_view name = name_of(path);
  const size_t dot = name.rfind('.');
  return name.substr(dot == 0 || dot == std::string_view::npos || name == ".." ? name.size() : dot);
}

std::string_view stem_of(std::string_view path) {
  const std::string_view name = name_of(path);
  return name.substr(0, name.size() - extension_of(name).size());
}

std::string_view folder_of(std::string_view path) {
  path.remove_suffix(name_of(path).size());
  // A root, such as / or C:\, keeps its separator.
  while (path.size() > 1 && is_separator(path.back()) && !(path.size() == 3 && path[1] == ':'))
    path.remove_suffix(1);
  return path;
}

void join_path(Call& call) {
  std::string path;
  call.each_row([&](size_t row) {
    path.clear();
    for (size_t i = 0; i < call.width(); ++i) {
      std::string_view part = call.text(i, row);
      if (!path.empty() && !part.empty()) {
        if (!is_separator(path.back())) path += '/';
        while (!part.empty() && is_separator(part.front())) part.remove_prefix(1);
      }
      path += part;
    }
    call.out.set_bytes(row, path);
  });
}

using Status = std::optional<kit::FileStatus>;

// Calls `use(row, status)`, unless the path cannot be looked at.
template <class Use>
void each_status(Call& call, Use use) {
  const std::filesystem::path package_folder = call.context.package_folder();
  call.each_row([&](size_t row) {
    const std::string_view path = call.text(0, row);
    const bool can_exist = !path.empty() && !path.contains('\0');
    try {
      use(row, can_exist ? kit::status_of(package_folder / path) : Status());
    } catch (const weir::Error& error) {
      call.fail(row, "{}", error.message());
    }
  });
}

template <bool kit::FileStatus::* Kind>
void exists(Call& call) {
  each_status(call,
              [&](size_t row, const Status& status) { call.out.set_bool(row, status && (*status).*Kind); });
}

template <int64_t (*Fact)(const weir_file_stamp&)>
void file_fact(Call& call) {
  each_status(call, [&](size_t row, const Status& status) {
    if (status && status->is_regular) return call.set(row, Fact(status->stamp));
    call.fail(row, "there is no file {}; test for that with FILE_EXISTS", kit::in_quotes(call.text(0, row)));
  });
}

int64_t size_of(const weir_file_stamp& stamp) { return static_cast<int64_t>(stamp.size); }
int64_t modified_at(const weir_file_stamp& stamp) { return kit::floor_divide(stamp.modified_ns, 1000); }
int64_t age_of(const weir_file_stamp& stamp) {
  return (kit::microseconds_now() - modified_at(stamp)) / 1'000'000;
}

constexpr kit::FunctionEntry entries[] = {
    {"FILE_NAME(path): its last part, such as sales.csv.", "s", WEIR_STRING, part_of_text<name_of>},
    {"FILE_STEM(path): its last part without the extension, such as sales.", "s", WEIR_STRING,
     part_of_text<stem_of>},
    {"FILE_EXTENSION(path): its extension with the dot, such as .csv; or an empty string.", "s", WEIR_STRING,
     part_of_text<extension_of>},
    {"FILE_FOLDER(path): all but its last part.", "s", WEIR_STRING, part_of_text<folder_of>},
    {"PATH_JOIN(path, part, ...): the parts with one separator between them.", "ss+", WEIR_STRING, join_path},
    {"FILE_EXISTS(path): whether a file is there. A relative path starts at the package.", "s", WEIR_BOOL,
     exists<&kit::FileStatus::is_regular>},
    {"FOLDER_EXISTS(path): whether a folder is there.", "s", WEIR_BOOL, exists<&kit::FileStatus::is_folder>},
    {"FILE_SIZE(path): its size in bytes.", "s", WEIR_INT64, file_fact<size_of>},
    {"FILE_MODIFIED(path): when it last changed, as a timestamptz.", "s", WEIR_TIMESTAMPTZ,
     file_fact<modified_at>},
    {"FILE_AGE(path): whole seconds since it last changed.", "s", WEIR_INT64, file_fact<age_of>},
};

}  // namespace

weir::Declarations declare_file_functions() { return kit::declare_functions(entries); }

}  // namespace functions
