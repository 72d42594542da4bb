// What the CPU backend asks of the operating system.
#pragma once

#include <cstddef>
#include <string>

namespace serrate::backend {

std::string processor_name();

/// Memory aligned to a cache line, in huge pages if it is large; null if there is no room.
void* obtain_pages(std::size_t bytes);
void give_back_pages(void* address, std::size_t bytes);

}  // namespace serrate::backend
