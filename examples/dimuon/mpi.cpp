// The dimuon spectrum of many files, on the ranks of an MPI job: mpirun dimuon_mpi FILE...
#include "serrate/mpi.hpp"

#include <iostream>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "plot.hpp"
#include "serrate/serrate.hpp"

namespace {

using namespace serrate;

int run(const std::vector<std::string>& files) {
  const Cluster cluster = mpi_cluster();
  const std::vector<double> edges = logarithmic_edges();
  const auto analysis = [&](const Array& events) -> std::vector<Partial> {
    return {mass_spectrum(events["Muon"], edges)};
  };
  try {
    const Array counts = cluster.accumulate(analysis, files, {.columns = {{"Muon"}}}).get()[0];
    if (cluster.rank() == 0) plot_spectrum(std::cout, to_vector<Index>(counts), edges);
    return 0;
  } catch (const Error& error) {
    // Every rank has the same error, so all end together.
    if (cluster.rank() == 0) std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace

int main(int count, char** arguments) {
  int provided = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
  const int status = run({arguments + 1, arguments + count});
  MPI_Finalize();
  return status;
}
