// Lists the backends and their devices, and why any is unusable.
#include <iomanip>
#include <iostream>

#include "serrate/serrate.hpp"

int main() try {
  std::cout << "serrate " << serrate::version() << '\n' << std::left;
  for (const serrate::DeviceStatus& status : serrate::device_report()) {
    std::cout << std::setw(8) << to_string(status.device) << status.description;
    if (status.memory > 0) std::cout << ", " << (status.memory >> 20U) << " MiB";
    if (!status.problem.empty()) {
      std::cout << (status.description.empty() ? "" : "; ") << "unusable: " << status.problem;
    }
    std::cout << '\n';
  }
  const serrate::Device best("auto");
  std::cout << std::setw(8) << "auto" << to_string(best) << '\n';
} catch (const std::exception& error) {
  std::cerr << "serrate-info: " << error.what() << '\n';
  return 1;
}
