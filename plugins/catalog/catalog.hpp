// A connection to the catalog that $WEIR_CATALOG names. One thread at a time.
#pragma once

#include <weir/engine.hpp>

#include "schema.hpp"

namespace catalog {

// In UTC. 0 is NULL.
Cell time_cell(int64_t microseconds);
Cell now();
// A name for a file that stands for this text.
std::string digest_of(std::string_view text);
// Whether a value looks like a password, or like an address with one in it, though nobody has said so.
bool looks_secret(std::string_view name, std::string_view value);
// That only its owner may enter.
void make_private_folder(const std::string& path);

class Catalog {
 public:
  // Empty if there is to be none.
  static std::string address();

  // Loads the store's library, and does not connect yet.
  explicit Catalog(std::chrono::milliseconds patience);

  // Makes the tables if they are missing. Any other call connects too, and after a failure connects again.
  void connect();
  Rows run(const std::string& sql, const Row& values = {});
  void transaction(const std::function<void()>& work);
  void apply(const std::vector<Change>& changes);

  // Deletes the executions that are past the retention, once a day. Up to `most` go at a time.
  // Returns whether there may be more.
  bool purge_if_due(size_t most);
  void set_retention(uint32_t days);
  std::string retention_days();

 private:
  Rows ask(const std::string& sql, const Row& values = {});
  bool read_settings();

  std::string address_;
  bool is_postgres_;
  const weir_extension& type_;
  std::chrono::milliseconds patience_;
  std::optional<weir::Instance> store_;
  bool is_connected_ = false;
  std::string retention_days_;
  std::string purged_;
};

}  // namespace catalog
