// An execution's data taps. <weir/abi/taps.h> is the contract.
#pragma once

#include <weir/abi/taps.h>
#include <weir/engine.hpp>

namespace weir {

struct TapInfo {
  std::string id;
  std::string task;
  std::string output;
  std::string file;
  std::string filter;
  uint64_t max_rows = UINT64_MAX;
  uint64_t rows = 0;
  std::string problem{};

  static TapInfo from(const weir_tap& tap) {
    using detail::text_of;
    return {text_of(tap.id), text_of(tap.task), text_of(tap.output), text_of(tap.file), text_of(tap.filter),
            tap.max_rows,    tap.rows,          text_of(tap.problem)};
  }
  // Points into this.
  weir_tap abi() const {
    return {sizeof(weir_tap), to_abi(id), to_abi(task), to_abi(output), to_abi(file),
            to_abi(filter),   max_rows,   rows,         to_abi(problem)};
  }
};

class Taps {
 public:
  explicit Taps(Execution execution)
      : execution_(std::move(execution)),
        shared_(execution_.context().shared("taps", "data_flow")),
        table_(table_of<weir_taps_table>(*shared_.extension, WEIR_TAPS_TABLE)) {}

  void check(const TapInfo& tap) const {
    const weir_tap lent = tap.abi();
    call(table_.check, execution_.abi(), &lent);
  }
  void add(const TapInfo& tap) const {
    const weir_tap lent = tap.abi();
    call(table_.add, shared_.instance, execution_.abi(), &lent);
  }
  std::vector<TapInfo> list() const {
    std::vector<TapInfo> taps;
    const weir_tap_sink sink{&taps, [](void* self, const weir_tap* tap) {
                               static_cast<std::vector<TapInfo>*>(self)->push_back(TapInfo::from(*tap));
                             }};
    table_.list(shared_.instance, &sink);
    return taps;
  }

 private:
  Execution execution_;
  Shared shared_;
  const weir_taps_table& table_;
};

}  // namespace weir
