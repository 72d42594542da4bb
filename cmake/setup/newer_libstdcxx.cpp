// What g++ 14's headers expect of libstdc++ beyond GCC 7's, and cannot take from its own static
// library: the files that hold it there would bring second streams, locales and handlers.
#include <cxxabi.h>

#include <cstdlib>
#include <exception>
#include <ios>
#include <locale>
#include <new>
#include <stdexcept>

namespace std {

// <iostream> refers to this function, and leaves the construction of the streams to its library.
void ios_base_library_init() {}

void __throw_bad_array_new_length() { throw bad_array_new_length(); }

// Copying shares the message, and cannot throw.
logic_error::logic_error(logic_error&& other) noexcept : logic_error(other) {}
runtime_error::runtime_error(runtime_error&& other) noexcept : runtime_error(other) {}

template const ctype<char>* __try_use_facet<ctype<char>>(const locale&) noexcept;
template const collate<char>* __try_use_facet<collate<char>>(const locale&) noexcept;
template const numpunct<char>* __try_use_facet<numpunct<char>>(const locale&) noexcept;
template const time_put<char>* __try_use_facet<time_put<char>>(const locale&) noexcept;

}  // namespace std

namespace __cxxabiv1 {

[[noreturn]] void __terminate(std::terminate_handler handler) noexcept {
  handler();
  std::abort();
}

extern "C" [[noreturn]] void __cxa_call_terminate(void* exception) noexcept {
  if (exception != nullptr) __cxa_begin_catch(exception);
  std::terminate();
}

}  // namespace __cxxabiv1

namespace {

[[gnu::init_priority(101)]] const std::ios_base::Init standard_streams;

}  // namespace
