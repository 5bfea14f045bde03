#include <weir/kit/sql_text.hpp>

#include <gmock/gmock.h>

namespace {

namespace kit = weir::kit;
using Texts = std::vector<std::string>;

// Each % is a bound value.
std::vector<kit::SqlStatement> split(const std::string& script, const kit::SqlDialect& dialect) {
  const weir::Value seven = weir::Value::of(WEIR_INT32, 7);
  std::vector<weir_piece> pieces;
  for (const char& c : script) {
    weir_value letter = weir::Value::of_text("").abi();
    letter.text = {&c, 1};
    pieces.push_back(c == '%' ? weir_piece{WEIR_PIECE_PARAMETER, seven.abi()}
                              : weir_piece{WEIR_PIECE_TEXT, letter});
  }
  return kit::split_statements(weir::Sql({pieces.data(), pieces.size()}), dialect);
}

void expect_kept_whole(const Texts& statements, const std::string& separator,
                       const kit::SqlDialect& dialect) {
  Texts found;
  for (const kit::SqlStatement& statement : split(weir::join(statements, separator), dialect))
    found.push_back(statement.text);
  EXPECT_EQ(found, statements);
}

TEST(SqlText, SplitsPostgres) {
  expect_kept_whole(
      {R"(select ';', "a;""", '\')", "select E'\\';', $$;$$, $a$ $$; $a$, a$b$c", "begin",
       "select /* /* ; */ ; */ 1", "create rule r as on insert to t do (select 1; select 2)",
       "create function f(int) returns int begin atomic select case when $1 > 0 then 1 end; end",
       "select case when true then 1 end", "end"},
      "; -- ;\n;", kit::postgres_dialect);
}

TEST(SqlText, SplitsMysql) {
  expect_kept_whole(
      {"select '\\';', `;` # ;\n, 1--1", "begin", "/*!40101 set names utf8 */",
       std::string("create procedure p() begin if a then select if(a, 1, 2), end from t; end if; "
                   "x: loop set a = case when a then repeat('a', 2) end; end loop; "
                   "repeat select 1; until a end repeat; case a when 1 then begin end; end case; end"),
       "create trigger g before insert on t for each row if new.a then set new.a = 1; end if",
       "create trigger h before insert on t for each row set new.a = 1", "begin not atomic select 1; end",
       "create table if not exists event (begin int)", "select (1) for update",
       "while a do select 1; end while", "commit"},
      ";\n", kit::mysql_dialect);
}

TEST(SqlText, SplitsTransactSqlOnlyAtGo) {
  expect_kept_whole({"select 1; select [a]]\ngo\n]", "select '\ngo\n' go", "select 2;"}, "\r\n Go -- on\r\n",
                    kit::tsql_dialect);
}

TEST(SqlText, NumbersValuesAndLinesForEachStatement) {
  const auto statements = split("select %,%; -- %\n\nSelect %", kit::postgres_dialect);
  ASSERT_EQ(statements.size(), 2);
  EXPECT_EQ(statements[0].text, "select  $1 , $2 ");
  EXPECT_EQ(statements[1].text, "Select  $1 ");
  EXPECT_EQ(statements[1].values.size(), 1);
  EXPECT_EQ(statements[1].line, 3);
  EXPECT_EQ(statements[1].word(0), "select");
}

TEST(SqlText, RefusesValuesInQuotesAndTheAuthorsPlaceholders) {
  for (const char* script : {"select '%'", "do $$ % $$", "select \"%\"", "select $1"})
    EXPECT_THROW(split(script, kit::postgres_dialect), weir::Error) << script;
  EXPECT_THROW(split("select ?", kit::mysql_dialect), weir::Error);
}

TEST(SqlText, FindsWhatAStatementChanges) {
  const auto changes = [](const std::string& script) {
    std::vector<std::string> found;
    for (const kit::SqlChange& change : kit::changes_of(split(script, kit::tsql_dialect).at(0)))
      found.push_back(std::array{"rows ", "define ", "drop ", "temporary ", "commit "}.at(change.kind) +
                      change.table);
    return weir::join(found);
  };
  EXPECT_EQ(changes("insert into [Real] (s) select replace(a, 'b', 'c') from s"), "rows real");
  EXPECT_EQ(changes("insert into t values (1) on conflict do update set a = 1"), "rows t");
  EXPECT_EQ(changes("merge into dbo.t using s on 1 = 1 when matched then delete"), "rows ");
  EXPECT_EQ(changes("select * into #A from t update #a set n = 1 drop table #a, b"),
            "temporary #a, rows #a, drop #a, drop b");
  EXPECT_EQ(
      changes("create temp table if not exists s (n int references t on delete cascade) on commit drop"),
      "temporary s");
  EXPECT_EQ(changes("begin tran exec p commit"), "rows , commit ");
  EXPECT_EQ(changes("select 'delete', n into @n from t for update"), "");
}

TEST(SqlText, KnowsTransactionControl) {
  for (const auto& statement : split("begin; START transaction; commit and chain; end; abort; rollback work;"
                                     "prepare transaction 'a'; /**/ commit",
                                     kit::postgres_dialect))
    EXPECT_TRUE(statement.controls_transaction) << statement.text;
  for (const auto& statement : split("savepoint a; rollback to a; rollback work to a; prepare a as select 1;"
                                     "select 'commit'",
                                     kit::postgres_dialect))
    EXPECT_FALSE(statement.controls_transaction) << statement.text;
  EXPECT_TRUE(split("select 1 commit", kit::tsql_dialect)[0].controls_transaction);
  EXPECT_FALSE(split("if 1 = 1 begin select 1 end", kit::tsql_dialect)[0].controls_transaction);
}

}  // namespace
