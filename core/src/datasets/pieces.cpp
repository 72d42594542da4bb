#include "datasets/pieces.hpp"

#include <utility>

#include "datasets/totals.hpp"

namespace serrate {

std::vector<Partial> detail::run_pieces(const PieceAnalysis& analysis, Index pieces,
                                        const std::function<Index()>& claim, CallSite where) {
  Totals totals(where);
  // Waiting for the older of these bounds the memory in use, and finds an error early.
  AsyncResult older;
  AsyncResult newer;
  bool has_pieces = false;
  for (Index piece = claim(); piece < pieces; piece = claim()) {
    older.wait(where);
    totals.add(analysis(piece));
    older = std::exchange(newer, evaluate(values_of(totals.partials())));
    has_pieces = true;
  }
  if (!has_pieces) totals.add(analysis(std::nullopt));
  evaluate(values_of(totals.partials())).wait(where);
  return totals.partials();
}

std::vector<Array> accumulate_pieces(const PieceAnalysis& analysis, Index pieces, CallSite where) {
  Index next = 0;
  return detail::values_of(detail::run_pieces(analysis, pieces, [&] { return next++; }, where));
}

}  // namespace serrate
