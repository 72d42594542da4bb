// S3, and whichever other file systems Arrow has been built with.
#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/config.h>
#include <arrow/util/key_value_metadata.h>
#ifdef ARROW_S3
#include <arrow/filesystem/s3fs.h>
#endif

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "device/process.hpp"
#include "files/urls.hpp"
#include "graph/check.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

/// Arrow's statuses do not say whether a failure would recur, so each is tried again.
template <class T>
T or_retry(arrow::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return std::move(result).ValueUnsafe();
}

#ifdef ARROW_S3
/// The TLS library inside Arrow knows only where the machine that built it kept its certificates.
std::string certificate_file() {
  if (std::string named = environment("SSL_CERT_FILE"); !named.empty()) return named;
  // Those of Debian, Red Hat and SUSE, and of the systems that follow them.
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) return file;
  }
  return {};
}

/// By its defaults, Amazon's library would wait minutes for a silent server.
arrow::Result<std::shared_ptr<arrow::fs::FileSystem>> s3_system(const std::string& uri,
                                                                std::string* bucket) {
  ARROW_RETURN_NOT_OK(arrow::fs::EnsureS3Initialized());
  ARROW_ASSIGN_OR_RAISE(auto options, arrow::fs::S3Options::FromUri(uri, bucket));
  options.connect_timeout = options.request_timeout =
      static_cast<double>(network_timeout().count());
  options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(0);
  if (options.tls_ca_file_path.empty()) options.tls_ca_file_path = certificate_file();
  if (options.tls_ca_dir_path.empty()) options.tls_ca_dir_path = environment("SSL_CERT_DIR");
  auto system = arrow::fs::S3FileSystem::Make(options);
  // That library must be ended at exit, and before the statics that the first client has made.
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (!is_forked()) static_cast<void>(arrow::fs::EnsureS3Finalized());
  });
  return system;
}
#endif

arrow::Result<std::shared_ptr<arrow::fs::FileSystem>> system_at(const std::string& uri,
                                                                std::string* bucket) {
#ifdef ARROW_S3
  if (uri.starts_with("s3://")) return s3_system(uri, bucket);
#endif
  return arrow::fs::FileSystemFromUri(uri, bucket);
}

class ArrowSystem final : public FileSystem {
 public:
  explicit ArrowSystem(const Url& url) : root_(url.root) {
    auto made = system_at(url.root + "/" + url.options, &bucket_);
    if (!made.ok()) fail(ErrorKind::file, without_secrets_in(made.status().message()));
    system_ = std::move(made).ValueUnsafe();
    if (bucket_.ends_with('/')) bucket_.pop_back();
  }

  std::vector<std::string> list(const std::string& path) override {
    const arrow::fs::FileInfo top = or_retry(system_->GetFileInfo(bucket_ + path));
    if (!top.IsDirectory()) return top.IsFile() ? std::vector{path} : std::vector<std::string>();
    arrow::fs::FileSelector all;
    all.base_dir = bucket_ + path;
    all.recursive = true;
    std::vector<std::string> paths;
    for (const arrow::fs::FileInfo& entry : or_retry(system_->GetFileInfo(all))) {
      if (entry.IsFile()) paths.push_back(entry.path().substr(bucket_.size()));
    }
    return paths;
  }

  /// Arrow does not say which version the bytes are of, so that is asked for afterwards.
  Excerpt read(const std::string& path, Index first, Index count) override {
    Excerpt excerpt{.first = first, .bytes = std::string(count, '\0')};
    if (count > 0) {
      // With a size, opening takes no request.
      arrow::fs::FileInfo known(bucket_ + path, arrow::fs::FileType::File);
      known.set_size(first + count);
      const auto file = or_retry(system_->OpenInputFile(known));
      excerpt.bytes.resize(or_retry(file->ReadAt(first, count, excerpt.bytes.data())));
    }
    const auto file = or_retry(system_->OpenInputFile(bucket_ + path));
    excerpt.file_size = or_retry(file->GetSize());
    if (const auto facts = or_retry(file->ReadMetadata())) {
      for (const char* key : {"ETag", "etag"}) excerpt.version += facts->Get(key).ValueOr("");
    }
    return excerpt;
  }

  [[nodiscard]] std::string url_of(const std::string& path) const override { return root_ + path; }

 private:
  std::string root_;
  std::string bucket_;
  std::shared_ptr<arrow::fs::FileSystem> system_;
};

}  // namespace

std::shared_ptr<FileSystem> arrow_system(const Url& url) {
  return std::make_shared<ArrowSystem>(url);
}

}  // namespace serrate::detail
