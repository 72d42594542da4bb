#include "evaluate/blocks/run.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "serrate/error.hpp"

namespace serrate::detail {
namespace {

using Sink = RowSink::Kind;
using Use = RowInput::Use;

constexpr Index alignment = 64;

Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
Index aligned(Index bytes) { return divide_up(bytes, alignment) * alignment; }

/// Tables on the host, which go to the device in one copy.
class Parcel {
 public:
  /// Gives the table's offset.
  template <class T>
  Index add(std::span<const T> table) {
    const Index offset = aligned(std::ssize(*words_) * Index{sizeof(Index)});
    words_->resize((offset + table.size_bytes()) / sizeof(Index) + 1);
    if (!table.empty())
      std::memcpy(&(*words_)[offset / sizeof(Index)], table.data(), table.size_bytes());
    return offset;
  }

  Buffer send(Launcher& launcher) && {
    return launcher.upload(
        {{words_, words_->data()}, DType::uint8, std::ssize(*words_) * Index{sizeof(Index)}});
  }

 private:
  std::shared_ptr<std::vector<Index>> words_ = std::make_shared<std::vector<Index>>();
};

class BlockRun {
 public:
  BlockRun(Evaluator& evaluator, BlockPlan& plan, const Survey& survey, Index block_rows)
      : evaluator_(&evaluator),
        launcher_(&evaluator.launcher()),
        plan_(&plan),
        forced_rows_(block_rows) {
    const auto find = [&](Reference reference) {
      const NodePtr& node = survey.handle(reference.place);
      return reference.input == Reference::itself ? node : node->inputs[reference.input];
    };
    measure_ = find(plan.measure);
    for (const BlockPlan::Input& input : plan.inputs) inputs_.push_back(find(input.original));
    for (const BlockPlan::Output& output : plan.outputs) outputs_.push_back(find(output.original));
    for (const std::size_t place : plan.structure) structure_.push_back(find({place}));
  }

  bool run() {
    // Blocks keep no intermediate, so one that requests ask for again and again is better stored.
    constexpr int most_repeats = 2;
    if (forced_rows_ == 0 && std::ranges::any_of(structure_, [](const NodePtr& node) {
          return node->computed >= most_repeats;
        }))
      return false;
    if (plan_->experience.pause > 0 && forced_rows_ == 0) {
      --plan_->experience.pause;
      return false;
    }
    if (!bind()) return false;
    constexpr int most_attempts = 5;
    constexpr int pause = 15;
    const BlockPlan::Experience before = plan_->experience;
    for (int attempt = 0; attempt < most_attempts && choose_sizes(); ++attempt) {
      const abi::BlockStatus status = launch();
      if (status.fault != INT64_MAX) return false;
      if ((status.obstacles & abi::BlockStatus::uneven) != 0) break;
      if (learn_from(status)) return deliver();
    }
    plan_->experience = before;
    plan_->experience.pause = pause;
    return false;
  }

 private:
  /// Puts the inputs in memory and the operands in order. False if they are beyond blocks.
  bool bind() {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Use use = plan_->inputs[i].use;
      if (use != Use::number && use != Use::host_table) columns.emplace_back(inputs_[i]);
    }
    evaluator_->materialize(columns);
    job_ = plan_->counts;
    job_.rows = evaluator_->resolve(measure_->size) - Index{measure_->domain.is_closed};
    limits_.assign(static_cast<std::size_t>(job_.domains), INT64_MAX);
    const auto limit = [&](int domain, const Buffer& buffer, const Node& node) {
      limits_[domain] = std::min(limits_[domain], buffer.size - Index{node.domain.is_closed});
      job_.items = std::max(job_.items, buffer.size);
    };

    Parcel parcel;
    std::vector<abi::Operand> wholes;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const BlockPlan::Input& input = plan_->inputs[i];
      const Column column(inputs_[i]);
      if (input.use == Use::number) {
        const bool is_size = inputs_[i]->kind == Node::Kind::size;
        wholes.push_back(
            {nullptr, is_size ? evaluator_->resolve(size_from(column)) : inputs_[i]->bits});
      } else if (input.use == Use::host_table) {
        wholes.push_back({nullptr, parcel.add(std::span(input.entries))});
      } else {
        const Buffer& buffer = evaluator_->buffer(column);
        if (input.use == Use::table && buffer.size >= INT32_MAX) return false;
        if (input.use != Use::table) limit(input.domain, buffer, *inputs_[i]);
        wholes.push_back({buffer.data(), buffer.size});
      }
    }
    const auto is_host_table = [](const BlockPlan::Input& input) {
      return input.use == Use::host_table;
    };
    if (std::ranges::any_of(plan_->inputs, is_host_table))
      tables_ = std::move(parcel).send(*launcher_);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (is_host_table(plan_->inputs[i]))
        wholes[i] = {tables_.at(wholes[i].value), std::ssize(plan_->inputs[i].entries)};
    }
    columns_.resize(outputs_.size());
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (plan_->outputs[i].is_in_place)
        limit(plan_->outputs[i].domain, columns_[i] = evaluator_->allocate(*outputs_[i]),
              *outputs_[i]);
    }

    operands_ = plan_->operands;
    for (const auto& [number, is_output, whole] : plan_->bindings) {
      abi::BlockOperand& operand = operands_[number];
      operand.whole = is_output ? abi::Operand{columns_[whole].data(), 0} : wholes[whole];
      if (operand.domain != abi::BlockOperand::none || operand.first == 0) continue;
      const Index skipped = operand.first < operand.whole.value ? operand.first : 0;
      operand.whole = {
          static_cast<std::byte*>(operand.whole.address) + skipped * operand.item_bytes,
          std::max<Index>(operand.whole.value - operand.first, 0)};
    }
    steps_ = plan_->steps;
    for (abi::BlockStep& step : steps_) step.limit = limits_[step.target];
    return job_.rows > 0 && limits_[0] >= job_.rows;
  }

  /// Chooses the blocks, the teams and their memory. False if no choice fits.
  bool choose_sizes() {
    const abi::Traits& traits = launcher_->traits();
    BlockPlan::Experience& known = plan_->experience;
    const auto rows = static_cast<double>(job_.rows);
    if (known.mean_bytes == 0) {
      known.mean_bytes =
          2.0 * (job_.buffers + 1) * std::max(1.0, static_cast<double>(job_.items) / rows);
      known.most_bytes = 2 * known.mean_bytes;
      known.staged_bytes = job_.appended > 0 ? 16 : 0;
    }
    const Index budget = launcher_->stream().memory->limit() / 8;
    const Index cell_bytes = job_.bins * abi::tally_cell_bytes;
    // Where memory is short, blocks shrink before teams are given up.
    const Index block_bytes = std::clamp(budget / traits.block_teams / 4,
                                         traits.costs.block_bytes / 8, traits.costs.block_bytes);
    const Index teams =
        std::min<Index>(traits.block_teams, budget / (cell_bytes + 2 * block_bytes));
    if (teams < divide_up(traits.block_teams, 4) && forced_rows_ == 0) return false;
    const auto rows_in = [&](Index bytes) {
      return std::max<Index>(static_cast<Index>(static_cast<double>(bytes) / known.mean_bytes), 1);
    };
    // Each team's cells are cleared and merged, which must not outweigh the team's share of the
    // work, in time or in memory.
    const Index least_rows = std::max(traits.costs.block_rows, rows_in(cell_bytes));
    const Index ideal_rows = rows_in(block_bytes);
    // Each team has the same number of blocks.
    const Index blocks =
        std::max<Index>(teams, 1) * divide_up(job_.rows, std::max<Index>(teams, 1) * ideal_rows);
    job_.block_rows = forced_rows_ != 0 ? forced_rows_
                                        : std::max(divide_up(job_.rows, blocks),
                                                   std::min(least_rows, ideal_rows));
    job_.block_rows = std::min({job_.block_rows, job_.rows, abi::most_block_items / 2});
    job_.teams =
        static_cast<int>(std::clamp<Index>(teams, 1, divide_up(job_.rows, job_.block_rows)));
    constexpr Index spare_bytes = 16384;
    job_.arena_bytes =
        aligned(static_cast<Index>(known.most_bytes * static_cast<double>(job_.block_rows)) +
                4 * alignment * job_.buffers + spare_bytes);
    job_.staging_bytes = static_cast<Index>(known.staged_bytes * rows) + 8 * pieces();
    // A larger arena means a list so long that one team would hold up all the others.
    constexpr Index most_uneven = 16;
    return job_.arena_bytes <= most_uneven * block_bytes &&
           (job_.teams * job_.arena_bytes <= 2 * budget || forced_rows_ != 0);
  }

  [[nodiscard]] Index pieces() const {
    return divide_up(job_.rows, job_.block_rows) * job_.appended;
  }

  abi::BlockStatus launch() {
    const Node& named = outputs_.empty() ? *measure_ : *outputs_.back();
    launcher_->origin = named.origin;
    staging_ = tallies_ = {};
    Parcel parcel;
    // Each run's status starts anew, and is followed by the results.
    std::vector<Index> report(sizeof(abi::BlockStatus) / sizeof(Index) + plan_->results);
    const abi::BlockStatus fresh;
    std::memcpy(report.data(), &fresh, sizeof fresh);
    parcel.add(std::span<const Index>(report));
    const Index steps = parcel.add(std::span<const abi::BlockStep>(steps_));
    const Index instructions = parcel.add(std::span<const abi::Instruction>(plan_->instructions));
    const Index operands = parcel.add(std::span<const abi::BlockOperand>(operands_));
    const Buffer sent = std::move(parcel).send(*launcher_);
    const Buffer arenas = launcher_->allocate(DType::uint8, job_.teams * job_.arena_bytes);
    const Buffer cells =
        launcher_->allocate(DType::uint8, job_.teams * job_.bins * abi::tally_cell_bytes);
    const Buffer pieces =
        launcher_->allocate(DType::uint8, this->pieces() * Index{sizeof(abi::BlockPiece)});
    staging_ = launcher_->allocate(DType::uint8, job_.staging_bytes);
    tallies_ = launcher_->allocate(DType::int64, job_.bins);

    abi::Blocks job = job_;
    job.status = sent.data<abi::BlockStatus>();
    job.steps = static_cast<const abi::BlockStep*>(sent.at(steps));
    job.step_count = static_cast<int>(steps_.size());
    job.instructions = static_cast<const abi::Instruction*>(sent.at(instructions));
    job.operands = static_cast<const abi::BlockOperand*>(sent.at(operands));
    job.arenas = arenas.data();
    job.cells = cells.data();
    job.tallies = tallies_.data();
    job.staging = staging_.data();
    job.pieces = pieces.data<abi::BlockPiece>();
    if (const auto& journal = evaluator_->journal) {
      for (const NodePtr& node : outputs_) journal->include(*node);
      journal->attach(plan_->text);
    }
    evaluator_->launch(named, job);

    std::vector<Buffer> wanted{sent.part(0, std::ssize(report) * Index{sizeof(Index)})};
    if (job_.appended > 0) wanted.push_back(pieces);
    reports_ = launcher_->read_back(wanted);
    return *reports_[0].data<abi::BlockStatus>();
  }

  /// Whether the run had all the memory that it needed.
  bool learn_from(const abi::BlockStatus& status) {
    BlockPlan::Experience& known = plan_->experience;
    const auto per_row = [](Index bytes, Index rows) {
      return static_cast<double>(bytes) / static_cast<double>(rows);
    };
    if (status.obstacles != 0) {
      // A guess is mostly too low for every block, and shorter blocks take no more memory.
      const bool is_guess = known.guesses-- > 0;
      known.mean_bytes *= is_guess ? 3 : 2;
      known.most_bytes *= is_guess ? 3 : 4;
      return false;
    }
    known.guesses = 0;
    known.mean_bytes = std::max(per_row(status.used, job_.rows), 1.0);
    known.most_bytes =
        std::max(1.5 * per_row(status.most_used, job_.block_rows), known.most_bytes / 2);
    known.staged_bytes = 1.25 * per_row(status.staged, job_.rows);
    return status.staged <= job_.staging_bytes;
  }

  [[nodiscard]] Index result(Index number) const {
    return reinterpret_cast<const Index*>(reports_[0].data<abi::BlockStatus>() + 1)[number];
  }

  /// Allocates an appended column, and lists the copies that fill it.
  Buffer place_pieces(const BlockPlan::Output& output, const Node& node,
                      std::vector<abi::Assembly>& copies) {
    const Index ends = Index{node.domain.is_closed};
    launcher_->origin = node.origin;
    Buffer column = launcher_->allocate(node.dtype, result(output.domain) + ends);
    const auto* all = reports_[1].data<abi::BlockPiece>();
    Index first = 0;
    Index base = 0;
    for (Index number = output.number; number < pieces(); number += job_.appended) {
      const abi::BlockPiece piece = all[number];
      // One block's last offset is the next block's first.
      const Index items = piece.items - (number + job_.appended < pieces() ? ends : 0);
      if (items > 0)
        copies.push_back({staging_.at(piece.offset), column.at(first), items,
                          output.is_narrow ? 0 : item_size(node.dtype), base});
      first += items;
      base += output.has_positions ? piece.target_items : 0;
    }
    return column;
  }

  bool deliver() {
    // Stored offsets that await their check may leave items out.
    for (int domain = 0; domain < job_.divided_domains; ++domain) {
      if (limits_[domain] != INT64_MAX && limits_[domain] != result(domain)) return false;
    }
    std::vector<abi::Assembly> copies;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const BlockPlan::Output& output = plan_->outputs[i];
      const Node& node = *outputs_[i];
      if (output.kind == Sink::column && !output.is_in_place)
        columns_[i] = place_pieces(output, node, copies);
      if (output.kind == Sink::tally)
        columns_[i] = {tallies_.part(output.number, 1).memory, node.dtype, node.size.resolved()};
    }
    if (!copies.empty()) {
      Parcel parcel;
      parcel.add(std::span<const abi::Assembly>(copies));
      const Buffer sent = std::move(parcel).send(*launcher_);
      evaluator_->launch(*outputs_.back(), abi::Assemble{staging_.size / 8, std::ssize(copies),
                                                         sent.data<abi::Assembly>()});
    }
    for (const NodePtr& node : structure_) ++node->computed;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      Node& node = *outputs_[i];
      // Putting an input in memory may have needed the output too.
      if (!is_pending(node)) continue;
      columns_[i] ? Evaluator::finish(node, std::move(columns_[i]))
                  : Evaluator::finish(node, result(plan_->outputs[i].number));
    }
    return true;
  }

  Evaluator* evaluator_;
  Launcher* launcher_;
  BlockPlan* plan_;
  Index forced_rows_;
  NodePtr measure_;
  std::vector<NodePtr> inputs_;
  std::vector<NodePtr> outputs_;
  std::vector<NodePtr> structure_;

  abi::Blocks job_{};
  std::vector<abi::BlockStep> steps_;
  std::vector<abi::BlockOperand> operands_;
  /// The length of each domain's whole columns.
  std::vector<Index> limits_;
  Buffer tables_;
  Buffer staging_;
  Buffer tallies_;
  /// By output.
  std::vector<Buffer> columns_;
  /// On the host: the status with the results, and the pieces.
  std::vector<Buffer> reports_;
};

}  // namespace

bool run_blocks(Evaluator& evaluator, BlockPlan& plan, const Survey& survey, Index block_rows) {
  return BlockRun(evaluator, plan, survey, block_rows).run();
}

}  // namespace serrate::detail
