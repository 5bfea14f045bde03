#include <weir/component.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/spool.hpp>

#include "transforms.hpp"

#include <random>

namespace {

namespace kit = weir::kit;
using weir::Error;

struct Sample : weir::Component {
  weir::Located<std::string> percent;
  weir::Located<int64_t> rows;
  int64_t seed = 0;

  std::mt19937_64 random;  // the standard fixes its numbers, though not those of its distributions
  double share = 0;
  std::optional<kit::Spool> spool;  // an exact count needs the total first
  uint64_t rows_left = 0;

  static void describe(weir::Spec<Sample>& spec) {
    spec.type("sample")
        .summary("Passes on rows chosen at random, in their order, and sends the others to `rest`.")
        .no_side_effects();
    spec.field("percent", &Sample::percent).doc("Each row's chance, such as 10 or 0.5.");
    spec.field("rows", &Sample::rows).doc("Exactly this many, or all if there are fewer.");
    spec.field("seed", &Sample::seed)
        .fallback("1")
        .doc("The same seed chooses the same rows of the same input.");
  }

  void ports(weir::Ports& ports) override {
    if ((percent.node != nullptr) == (rows.node != nullptr))
      throw Error("it needs either 'percent' or 'rows'").hint("give one of them");
    ports.input().output().output("rest", 0);
    if (rows.node) ports.parallel().produces();
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    if (rows.value < 0) throw Error("'rows' cannot be {}", rows.value).at(rows.node).hint("give 0 or more");
    if (percent.node && (percent.node.is_constant() || !context.is_loading())) {
      share =
          kit::parse_value(percent.value.substr(0, percent.value.find('%')), WEIR_FLOAT64).as<double>() / 100;
      if (!(share >= 0 && share <= 1))
        throw Error("'percent' cannot be {}", percent.value).at(percent.node).hint("give 0 to 100");
    }
    random.seed(static_cast<uint64_t>(seed));
    spool.emplace(input_schema());
    return {input_schema(), input_schema()};
  }

  bool chooses_next() {
    const double chance = static_cast<double>(random() >> 11) * 0x1p-53;
    if (!rows.node) return chance < share;
    const bool is_chosen = chance * static_cast<double>(rows_left--) < static_cast<double>(rows.value);
    rows.value -= is_chosen ? 1 : 0;
    return is_chosen;
  }

  class Chooser : public weir::Worker {
   public:
    explicit Chooser(Sample& owner) : owner_(owner) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      if (!owner_.rows.node) {
        choose(batch.array());
        return produce(emitter);
      }
      kit::Spool::pack(batch, packed_);
      packed_rows_ += batch.rows();
    }

    void flush() override {
      if (packed_rows_ == 0) return;
      owner_.spool.value().write(packed_);
      packed_.clear();
      owner_.rows_left += std::exchange(packed_rows_, 0);
    }

    bool claim() override {
      kit::Spool& waiting = owner_.spool.value();
      if (!waiting.read(reading_)) return false;
      choose(waiting.unpack(reading_));
      return true;
    }

    void produce(weir::Emitter& emitter) override {
      for (size_t i = 0; i < chosen_.size(); ++i) {
        if (emitter.is_read(i))
          emitter.emit(i, picker_.pick({owner_.input_schema(), batch_}, chosen_[i]).batch(chosen_[i].size()));
      }
    }

   private:
    void choose(const ArrowArray* batch) {
      batch_ = batch;
      for (std::vector<uint32_t>& side : chosen_) side.clear();
      for (uint32_t row = 0; std::cmp_less(row, batch->length); ++row)
        chosen_[owner_.chooses_next() ? 0 : 1].push_back(row);
    }

    Sample& owner_;
    std::string packed_;
    uint64_t packed_rows_ = 0;
    kit::Spool::Reading reading_;
    const ArrowArray* batch_ = nullptr;
    std::array<std::vector<uint32_t>, 2> chosen_;  // for each output
    kit::RowPicker picker_;
  };

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Chooser>(*this);
  }
};

}  // namespace

weir::Declarations declare_sample() { return weir::declare_all<Sample>(); }
