#include <weir/kit/functions.hpp>

namespace {

// It is given a batch of rows. Those with a NULL argument are NULL already, and each_row passes over them.
void count_bytes(weir::kit::Call& call) {
  call.each_row([&](size_t row) { call.set(row, static_cast<int64_t>(call.text(0, row).size())); });
}

constexpr std::array functions{
    weir::kit::FunctionEntry{"MY_PLUGIN(text): how many bytes it has.", "s", WEIR_INT64, count_bytes}};

}  // namespace

WEIR_PLUGIN("my_plugin", "0.1.0", weir::kit::FunctionTable<functions>)
