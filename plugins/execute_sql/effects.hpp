// What a script does beyond its results, as far as its words show. A resume and a retry must know that.
#pragma once

#include <weir/database.hpp>
#include <weir/kit/sql_text.hpp>

class ScriptEffects {
 public:
  explicit ScriptEffects(const weir::Sql& script);

  // Before it runs.
  void announce(const weir::Database& database) const;
  // After it has failed: whether a statement before the one at fault may have committed.
  bool may_be_half_done(uint64_t rows_affected) const;
  // After it has succeeded.
  void note_settings(const weir::Context& context) const;

 private:
  std::vector<weir::kit::SqlStatement> statements_;
  std::vector<weir::kit::SqlChange> changes_;  // but for those within a transaction that the script begins
  bool commits_early_ = false;
  bool calls_early_ = false;
};
