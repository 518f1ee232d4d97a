// The hashes and ciphers with which qpdf decrypts, from Nettle.
//
// A distribution's qpdf takes them from GnuTLS or OpenSSL. Loading either would cost each worker
// several milliseconds, and they open files and modules on first use, which the sandbox forbids.
// All of qpdf asks QPDFCryptoProvider::getImpl() for them. With that defined here, the linker takes
// nothing from libqpdf.a that refers to those libraries.

#include <nettle/aes.h>
#include <nettle/arcfour.h>
#include <nettle/cbc.h>
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <qpdf/QPDFCryptoProvider.hh>

namespace spool::worker::objects {
namespace {

class Hash {
 public:
  void start(const nettle_hash& kind) {
    kind_ = &kind;
    finished_ = false;
    kind.init(&state_);
  }
  void add(const unsigned char* bytes, std::size_t size) { kind_->update(&state_, size, bytes); }

  /// qpdf may finish a hash several times.
  const std::string& finish() {
    if (!finished_) {
      digest_.resize(kind_->digest_size);
      write_digest(kind_->digest, reinterpret_cast<std::uint8_t*>(digest_.data()));
      finished_ = true;
    }
    return digest_;
  }

 private:
  void write_digest(auto* write, std::uint8_t* out) {
    if constexpr (requires { write(&state_, out); }) {  // From Nettle 4.
      write(&state_, out);
    } else {
      write(&state_, digest_.size(), out);
    }
  }

  const nettle_hash* kind_ = nullptr;
  union {
    md5_ctx md5;
    sha256_ctx sha256;
    sha512_ctx sha512;
  } state_{};
  std::string digest_;
  bool finished_ = false;
};

// Before qpdf 11, RC4's input is not const.
template <class Input>
Input rc4_input(void (QPDFCryptoImpl::*)(Input, std::size_t, unsigned char*));
using Rc4Input = decltype(rc4_input(&QPDFCryptoImpl::RC4_process));

class NettleCrypto final : public QPDFCryptoImpl {
 public:
  void provideRandomData(unsigned char* /*out*/, std::size_t /*size*/) override {
    throw std::logic_error("qpdf should have asked padding.cpp for random bytes");
  }

  void MD5_init() override { hash_.start(nettle_md5); }
  void MD5_update(const unsigned char* bytes, std::size_t size) override { hash_.add(bytes, size); }
  void MD5_finalize() override { hash_.finish(); }
  void MD5_digest(MD5_Digest out) override { std::ranges::copy(hash_.finish(), out); }

  void SHA2_init(int bits) override {
    hash_.start(bits == 256 ? nettle_sha256 : bits == 384 ? nettle_sha384 : nettle_sha512);
  }
  void SHA2_update(const unsigned char* bytes, std::size_t size) override {
    hash_.add(bytes, size);
  }
  void SHA2_finalize() override { hash_.finish(); }
  std::string SHA2_digest() override { return hash_.finish(); }

  // A size of -1 means that the key ends at a zero.
  void RC4_init(const unsigned char* key, int size) override {
    const std::size_t length =
        size < 0 ? std::char_traits<char>::length(reinterpret_cast<const char*>(key))
                 : static_cast<std::size_t>(size);
    // The file chooses the length, and Nettle aborts on a bad one.
    if (length < ARCFOUR_MIN_KEY_SIZE || length > ARCFOUR_MAX_KEY_SIZE) {
      throw std::runtime_error("an RC4 key has an impossible length");
    }
    arcfour_set_key(&rc4_, length, key);
  }
  void RC4_process(Rc4Input in, std::size_t size, unsigned char* out) override {
    arcfour_crypt(&rc4_, size, out != nullptr ? out : const_cast<unsigned char*>(in), in);
  }
  void RC4_finalize() override {}

  void rijndael_init(bool encrypt, const unsigned char* key, std::size_t size, bool chained,
                     unsigned char* first_block) override {
    if (size != AES128_KEY_SIZE && size != AES256_KEY_SIZE) {
      throw std::runtime_error("an AES key has an impossible length");
    }
    const nettle_cipher& kind = size == AES128_KEY_SIZE ? nettle_aes128 : nettle_aes256;
    (encrypt ? kind.set_encrypt_key : kind.set_decrypt_key)(&aes_, key);
    cipher_ = encrypt ? kind.encrypt : kind.decrypt;
    encrypt_ = encrypt;
    chained_ = chained;
    if (chained) std::copy_n(first_block, chain_.size(), chain_.begin());
  }
  void rijndael_process(unsigned char* in, unsigned char* out) override {
    if (!chained_) {
      cipher_(&aes_, AES_BLOCK_SIZE, out, in);
    } else if (encrypt_) {  // AES-256 files hash their passwords with it.
      cbc_encrypt(&aes_, cipher_, AES_BLOCK_SIZE, chain_.data(), AES_BLOCK_SIZE, out, in);
    } else {
      cbc_decrypt(&aes_, cipher_, AES_BLOCK_SIZE, chain_.data(), AES_BLOCK_SIZE, out, in);
    }
  }
  void rijndael_finalize() override {}

 private:
  Hash hash_;
  arcfour_ctx rc4_{};
  union {
    aes128_ctx short_key;
    aes256_ctx long_key;
  } aes_{};
  nettle_cipher_func* cipher_ = nullptr;
  std::array<std::uint8_t, AES_BLOCK_SIZE> chain_{};
  bool encrypt_ = false;
  bool chained_ = false;
};

}  // namespace
}  // namespace spool::worker::objects

std::shared_ptr<QPDFCryptoImpl> QPDFCryptoProvider::getImpl() {
  return std::make_shared<spool::worker::objects::NettleCrypto>();
}
