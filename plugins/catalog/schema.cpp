#include "schema.hpp"

#include <map>

namespace catalog {

namespace {

using weir::format;

struct Table {
  std::string_view name;
  size_t key_count;
  std::string_view columns;    // those that a run writes
  std::string_view further{};  // those that only commands do
};

constexpr std::array<Table, 6> tables{{
    {"executions", 1,
     "execution_id text,package text,path text,environment text,status text,created timestamp,started "
     "timestamp,"
     "ended timestamp,seconds double precision,heard timestamp,machine text,run_by text",
     "project text,version integer,is_stopping integer"},
    {"parameters", 2, "execution_id text,name text,value text,is_secret integer,is_given integer"},
    {"tasks", 2,
     "execution_id text,path text,position integer,type text,status text,runs bigint,started timestamp,"
     "ended timestamp,seconds double precision,error text"},
    {"rows", 3, "execution_id text,task text,counter text,row_count bigint"},
    {"messages", 2, "execution_id text,number integer,time timestamp,level text,task text,message text"},
    {"taps", 2,
     "execution_id text,tap_id text,task text,output text,file text,row_filter text,max_rows "
     "bigint,row_count bigint,error text"},
}};

std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names = weir::split(table.columns, ',');
  for (std::string& name : names) name.erase(name.find(' '));
  return names;
}

std::string key_of(const Table& table) {
  std::vector<std::string> names = names_in(table);
  names.resize(table.key_count);
  return weir::join(names);
}

std::string upsert_into(const Table& table) {
  const std::vector<std::string> names = names_in(table);
  std::vector<std::string> places;
  std::vector<std::string> updates;
  for (const std::string& name : names) {
    places.push_back(format("${}", places.size() + 1));
    if (places.size() > table.key_count && name != "created")
      updates.push_back(format("{} = excluded.{}", name, name));
  }
  return format("insert into weir_stored_{} ({}) values ({}) on conflict ({}) do update set {}", table.name,
                weir::join(names), weir::join(places), key_of(table), weir::join(updates));
}

}  // namespace

std::vector<std::string> statements_to_create(bool is_postgres) {
  std::vector<std::string> statements;
  const auto add_table = [&](std::string_view name, std::string_view columns, std::string_view key) {
    statements.push_back(format("create table weir_stored_{} ({}, primary key ({})){}", name, columns, key,
                                is_postgres ? "" : " without rowid"));
  };
  for (const Table& table : tables) {
    add_table(table.name, format("{}{}{}", table.columns, table.further.empty() ? "" : ",", table.further),
              key_of(table));
    if (table.name != "executions")
      statements.push_back(
          format("create view weir_{} as select * from weir_stored_{}", table.name, table.name));
  }
  add_table("settings", "name text, value text", "name");
  add_table("versions",
            "project text, version integer, deployed timestamp, deployed_by text, folder text, digest text",
            "project, version");
  add_table("files", "digest text, path text, contents text", "digest, path");
  statements.emplace_back("create view weir_versions as select * from weir_stored_versions");
  // A run on another machine cannot be seen to die, but it is heard from every ten seconds.
  statements.push_back(format(
      "create view weir_executions as select execution_id, package, path, environment, project, version, "
      "case when status = "
      "'running' and heard < {} then 'died' else status end as status, created, started, ended, seconds, "
      "machine, run_by "
      "from weir_stored_executions",
      is_postgres ? "now() at time zone 'utc' - interval '2 minutes'" : "datetime('now', '-2 minutes')"));
  statements.emplace_back("create index weir_executions_by_time on weir_stored_executions (created)");
  statements.emplace_back("create index weir_executions_by_path on weir_stored_executions (path, created)");
  statements.push_back(format(
      "insert into weir_stored_settings values ('format', '{}'), ('retention_days', '365'), ('purged', '')",
      format_version));
  return statements;
}

const std::string& statement_to_apply(const Change& change) {
  static const std::map<Cell, std::string> statements = [] {
    std::map<Cell, std::string> all;
    for (const Table& table : tables) all[std::string(table.name)] = upsert_into(table);
    return all;
  }();
  return statements.at(change.at(0));
}

std::vector<std::string> tables_of_executions() {
  std::vector<std::string> names;
  for (const Table& table : tables) names.insert(names.begin(), format("weir_stored_{}", table.name));
  return names;
}

}  // namespace catalog
