// Finds the pairs of muons with opposite charges, and draws their mass spectrum.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "generate.hpp"
#include "plot.hpp"
#include "serrate/serrate.hpp"

namespace {

using namespace serrate;

bool holds_numbers(const Type& type) {
  if (type.kind == Type::Kind::record) return false;
  return type.contents.empty() ? type.kind == Type::Kind::number : holds_numbers(type.contents[0]);
}

Array read_muons(const std::string& path) {
  Array muons = from_parquet(path, {.columns = {{"Muon"}}})["Muon"];
  const std::vector<std::string> fields = muons.fields();
  for (const char* name : {"pt", "eta", "phi", "mass", "charge"}) {
    const bool is_there = muons.ndim() == 2 && std::ranges::find(fields, name) != fields.end();
    if (!is_there || muons[name].ndim() != 2 || !holds_numbers(muons[name].type())) {
      throw std::runtime_error(path +
                               ": the column Muon must hold lists of records with the number '" +
                               name + "', but it is " + to_string(muons.type()));
    }
  }
  return muons;
}

void run(const std::vector<std::string>& files) {
  constexpr Index generated_events = 1'000'000;
  if (files.empty()) std::cout << "No file was given, so these events are generated.\n";
  const Array on_host = files.empty() ? generate_muons(generated_events) : read_muons(files[0]);
  const Device device("auto");
  const Array muons = to_backend(on_host, device);
  const std::vector<double> edges = logarithmic_edges();

  // The first run also loads the kernels and fills the memory pool.
  evaluate(mass_spectrum(muons, edges)).wait();
  const auto start = std::chrono::steady_clock::now();
  const std::vector counts = to_vector<Index>(mass_spectrum(muons, edges));
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  plot_spectrum(std::cout, counts, edges);
  std::cout << muons.size() << " events in " << std::setprecision(2) << taken.count() << " ms on "
            << to_string(device);
  for (const DeviceStatus& status : device_report()) {
    if (status.device == device) std::cout << " (" << status.description << ")\n";
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> files(arguments + 1, arguments + count);
  if (files.size() > 1 || (!files.empty() && files[0].starts_with('-'))) {
    std::cerr << "usage: dimuon [FILE.parquet]\n";
    return 2;
  }
  run(files);
} catch (const Error& error) {
  std::cerr << "error: " << error.facts().cause << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
