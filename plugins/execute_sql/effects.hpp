// What a script does beyond its results, as far as its words show. A resume and a retry must know that.
#pragma once

#include <weir/database.hpp>
#include <weir/kit/sql_text.hpp>

class ScriptEffects {
 public:
  explicit ScriptEffects(const weir::Sql& script);

  // Before it runs.
  void announce(const weir::Database& database) const;
  // Whether a statement may have committed before another failed. No count of rows can rule that out, as a
  // trigger's and a procedure's are not in it.
  bool may_be_half_done() const { return may_be_half_done_; }
  // After it has succeeded.
  void note_settings(const weir::Context& context) const;

 private:
  std::vector<weir::kit::SqlStatement> statements_;
  std::vector<weir::kit::SqlChange> changes_;  // but for those within a transaction that the script begins
  bool may_be_half_done_ = false;
};
