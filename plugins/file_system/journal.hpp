// The write-ahead journal of one run's changes to files.
//
// It lives in the .weir folder beside the first files that the run changes, so that it cannot be lost
// apart from them. Every other folder that the run changes, and the state folder, gets a link to it.
#pragma once

#include <weir/context.hpp>
#include <weir/kit/os.hpp>

#include "records.hpp"

#include <set>

namespace file_system {

class Journal {
 public:
  // Starts one under a name that none has had, and holds its lock from then on.
  Journal(const weir::Context& context, const std::string& folder, std::string name);
  // Takes over a dead run's and reads its records. None if the run lives, or the journal is gone.
  static std::optional<Journal> take_over(const std::string& path, std::vector<Record>& records);

  // The journal that a link names.
  static std::optional<std::string> follow_link(const std::string& link);
  // Where the state folder keeps its links.
  static std::string links_folder(const weir::Context& context);

  const std::string& path() const { return path_; }
  // Whether a name in a .weir folder is one of this journal's.
  bool owns(const std::string& private_name) const;
  void write(const Record& record);
  // Puts what is written on the disk, along with the links that lead to it.
  void flush();
  // The same, but only if there are new links.
  void flush_links();

  // Makes sure that whoever lists this folder finds the journal.
  void anchor(const std::string& folder);
  bool is_anchored(const std::string& folder) const;
  // Steps out of the folder, if the journal is in it, and notes where the links in it will be. The
  // folder's parent must be anchored.
  void before_folder_rename(const std::string& from, const std::string& to);
  // A name for a staged or parked file in an anchored folder.
  std::string private_name(const std::string& folder, const std::string& transaction);

  // A file that is to be moved is first renamed to its claim, which only one run can do. Without that,
  // an undo could not tell its own move from another run's. A claim's name says where it came from, so
  // it needs no record.
  std::string claim_name(const std::string& path) const;
  void release_own_claims(const weir::Context& context) const;
  // Those whose journal a power cut took.
  static void release_orphans(const weir::Context& context, const std::string& private_path);

  // Undoes a transaction's last change, if it took place, and takes it off the list.
  void undo_last(const weir::Context& context, const std::string& transaction, std::vector<Change>& changes,
                 bool durably);

  // For when every transaction in it has ended.
  void remove(const weir::Context& context);

 private:
  Journal(weir::kit::File file, std::string name)
      : name_(std::move(name)), path_(file.path()), file_(std::move(file)) {}

  std::string own_name(const std::string& folder, std::string_view extension) const;
  std::set<std::string> private_folders() const;
  void expect_link_in(const std::string& folder);
  void expect_links_to_move(const std::string& from, const std::string& to);
  void link_from(const std::string& folder);
  void move_to(const std::string& folder);
  void clear_folder(const std::string& private_path) const;
  void remove_made_folder(const std::string& folder, const std::string& transaction);

  std::string name_;
  std::string path_;
  weir::kit::File file_;
  uint64_t names_ = 0;
  bool was_flushed_ = false;
  std::set<std::string> linked_;     // the folders that may hold a link
  std::set<std::string> unflushed_;  // links, and the folders that name them or the journal
};

// Creates a file, with its folder. That folder is shared with other runs, which remove it when it is empty.
weir::kit::File create_private_file(const std::string& path);

}  // namespace file_system
