// Files on a web server, through libcurl.
#include <arrow/util/string.h>
#include <curl/curl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <stdexcept>

#include "files/urls.hpp"
#include "graph/check.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

/// libcurl is loaded for the first URL. So a wheel takes the system's, which knows the system's
/// certificates, and works without one for all else.
class Curl {
  void* library_ = dlopen("libcurl.so.4", RTLD_NOW);

  template <class Function>
  Function* find(const char* name) const {
    void* const address = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (address == nullptr) fail(ErrorKind::file, "HTTP needs libcurl; install it");
    return reinterpret_cast<Function*>(address);
  }

 public:
  static const Curl& loaded() {
    static const Curl curl;
    static const CURLcode started = curl.global_init(CURL_GLOBAL_DEFAULT);
    if (started != CURLE_OK) fail(ErrorKind::file, curl.strerror(started));
    return curl;
  }

  decltype(&curl_global_init) global_init = find<decltype(curl_global_init)>("curl_global_init");
  decltype(&curl_easy_init) init = find<decltype(curl_easy_init)>("curl_easy_init");
  decltype(&curl_easy_cleanup) cleanup = find<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(&curl_easy_setopt) set = find<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(&curl_easy_perform) perform = find<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(&curl_easy_getinfo) get = find<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(&curl_easy_strerror) strerror = find<decltype(curl_easy_strerror)>("curl_easy_strerror");
};

/// One request at a time, over a connection that is kept.
class Connection {
 public:
  explicit Connection(std::chrono::seconds timeout) {
    if (!handle_) throw std::bad_alloc();
    const long seconds = timeout.count();
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    // The option that replaces this one is newer than some systems' libcurl.
    CURL_IGNORE_DEPRECATION(set(CURLOPT_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});)
    set(CURLOPT_CONNECTTIMEOUT, seconds);
    set(CURLOPT_LOW_SPEED_TIME, seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 16L);
    set(CURLOPT_USERAGENT, "serrate");
    set(CURLOPT_WRITEFUNCTION, &receive);
    // curl_easy_header is newer than the libcurl of RHEL 9 and Ubuntu 22.04.
    set(CURLOPT_HEADERFUNCTION, &receive_header);
    set(CURLOPT_HEADERDATA, &headers_);
    set(CURLOPT_ERRORBUFFER, problem_.data());
    if (const std::string file = environment("SSL_CERT_FILE"); !file.empty())
      set(CURLOPT_CAINFO, file.c_str());
  }

  /// Gives the status of the answer after any redirects, and its body in `body`.
  long get(const std::string& url, Index first, Index last, std::string& body) {
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_RANGE, text(first, "-", last).c_str());
    set(CURLOPT_WRITEDATA, &body);
    switch (const int code = curl_->perform(handle_.get())) {
      case CURLE_OK: break;
      case CURLE_WRITE_ERROR: fail(ErrorKind::memory, "it does not fit the memory");
      case CURLE_URL_MALFORMAT:
      case CURLE_UNSUPPORTED_PROTOCOL:
      case CURLE_TOO_MANY_REDIRECTS:
      case CURLE_PEER_FAILED_VERIFICATION: fail(ErrorKind::file, describe(code));
      default: throw std::runtime_error(describe(code));
    }
    long status = 0;
    curl_->get(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  /// Of the last answer; empty if it has none.
  [[nodiscard]] std::string header(const char* name) const {
    const auto found = headers_.find(arrow::internal::AsciiToLower(name));
    return found != headers_.end() ? found->second : "";
  }

 private:
  /// By their names in lower case.
  using Headers = std::map<std::string, std::string>;

  template <class Value>
  void set(CURLoption option, Value value) {
    curl_->set(handle_.get(), option, value);
  }

  [[nodiscard]] std::string describe(int code) const {
    return problem_[0] != '\0' ? problem_.data() : curl_->strerror(static_cast<CURLcode>(code));
  }

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* body) {
    try {
      static_cast<std::string*>(body)->append(data, size);
      return size;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  }

  static std::size_t receive_header(char* data, std::size_t /*one*/, std::size_t size, void* all) {
    try {
      auto& headers = *static_cast<Headers*>(all);
      const std::string_view line(data, size);
      if (line.starts_with("HTTP/")) {
        headers.clear();  // Those were of an earlier request, a redirect or a proxy.
      } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
        const std::string_view value = line.substr(0, line.find_first_of("\r\n", colon));
        headers.emplace(arrow::internal::AsciiToLower(line.substr(0, colon)),
                        arrow::internal::TrimString(std::string(value.substr(colon + 1))));
      }
      return size;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  }

  const Curl* curl_ = &Curl::loaded();
  Headers headers_;
  std::array<char, CURL_ERROR_SIZE> problem_{};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_->init(), curl_->cleanup};
};

/// The number that follows `mark` in a range such as "bytes 0-99/1000".
Index number_after(char mark, std::string_view range) {
  Index number = -1;
  std::from_chars(range.data() + (range.find(mark) + 1), range.data() + range.size(), number);
  if (number < 0)
    fail(ErrorKind::file, text("the server answers with the range ", in_quotes(range)));
  return number;
}

/// People paste such URLs, and browsers take them.
std::string with_spaces_escaped(std::string_view path) {
  return arrow::internal::JoinStrings(arrow::internal::SplitString(path, ' '), "%20");
}

/// A time says nothing of a second change within its own second.
std::string version_in(const Connection& answer) {
  if (std::string tag = answer.header("ETag"); !tag.empty()) return tag;
  const std::string modified = answer.header("Last-Modified");
  return modified == answer.header("Date") ? "" : modified;
}

class HttpSystem final : public FileSystem {
 public:
  explicit HttpSystem(std::string root) : root_(std::move(root)) {}

  std::vector<std::string> list(const std::string& path) override { return {path}; }

  /// Even the size comes from a GET, since a signed URL allows nothing else.
  Excerpt read(const std::string& path, Index first, Index count) override {
    constexpr long whole = 200, partial = 206, beyond_end = 416;
    std::unique_ptr<Connection> connection = take_connection();
    Excerpt excerpt;
    const long status = connection->get(root_ + with_spaces_escaped(path), first,
                                        first + std::max<Index>(count, 1) - 1, excerpt.bytes);
    const std::string range = connection->header("Content-Range");
    if (status == whole) {
      excerpt.file_size = std::ssize(excerpt.bytes);
    } else if (status == partial) {
      excerpt.first = number_after(' ', range);
      excerpt.file_size = number_after('/', range);
    } else if (status == beyond_end) {
      excerpt = {.file_size = range.empty() ? 0 : number_after('/', range)};
    } else {
      refuse(status);
    }
    excerpt.version = version_in(*connection);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
    return excerpt;
  }

  [[nodiscard]] std::string url_of(const std::string& path) const override { return root_ + path; }

 private:
  [[noreturn]] static void refuse(long status) {
    const std::string answer = text("the server answers with the status ", status);
    if (status >= 500 || status == 408 || status == 429) throw std::runtime_error(answer);
    fail(status == 404 || status == 410 ? ErrorKind::missing_file : ErrorKind::file, answer);
  }

  std::unique_ptr<Connection> take_connection() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Connection>(timeout_);
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  std::string root_;
  std::chrono::seconds timeout_ = network_timeout();
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace

std::shared_ptr<FileSystem> http_system(const Url& url) {
  return std::make_shared<HttpSystem>(url.root);
}

}  // namespace serrate::detail
