#include "worker/forms/encryption.hpp"

#include <qpdf/QPDF.hh>
#include <qpdf/QPDFCryptoProvider.hh>

#include "worker/file/failure.hpp"

namespace spool::worker::forms {
namespace {

constexpr std::size_t aes_block = 16;  // In bytes.

unsigned char* as_octets(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

// AES needs a first block that nobody can foretell. A hash of the key and the data is one, and
// makes the same values give the same file.
std::string first_block_for(std::string key, objects::ObjectId id, std::string_view bytes) {
  key.append(std::to_string(id.getObj())).append(" ").append(bytes);
  const auto crypto = QPDFCryptoProvider::getImpl();
  crypto->SHA2_init(256);
  crypto->SHA2_update(as_octets(key), key.size());
  crypto->SHA2_finalize();
  return crypto->SHA2_digest().substr(0, aes_block);
}

}  // namespace

Encryption::Encryption(objects::Parser& parser) {
  QPDF* const pdf = objects::entry(parser.catalog(), "/Pages").getOwningQPDF();
  if (pdf == nullptr) throw Failure(protocol::Code::damaged, "the file is too damaged to change");
  int permissions = 0;
  QPDF::encryption_method_e streams{};
  QPDF::encryption_method_e strings{};
  QPDF::encryption_method_e attachments{};
  if (!pdf->isEncrypted(revision_, permissions, version_, streams, strings, attachments)) return;
  const auto cipher_for = [&](QPDF::encryption_method_e method) {
    constexpr int first_with_crypt_filters = 4;
    if (version_ < first_with_crypt_filters || method == QPDF::e_rc4) return Cipher::rc4;
    if (method == QPDF::e_unknown) {
      throw Failure(protocol::Code::damaged, "the file is encrypted in an unknown way");
    }
    return method == QPDF::e_none ? Cipher::none : Cipher::aes;
  };
  strings_ = cipher_for(strings);
  streams_ = cipher_for(streams);
  key_ = pdf->getEncryptionKey();
}

std::string Encryption::encrypt(Cipher cipher, std::string_view bytes, objects::ObjectId id) const {
  std::string data(bytes);
  if (cipher == Cipher::none) return data;
  std::string key = QPDF::compute_data_key(key_, id.getObj(), id.getGen(), cipher == Cipher::aes,
                                           version_, revision_);
  const auto crypto = QPDFCryptoProvider::getImpl();
  if (cipher == Cipher::rc4) {
    crypto->RC4_init(as_octets(key), static_cast<int>(key.size()));
    crypto->RC4_process(as_octets(data), data.size(), as_octets(data));
    crypto->RC4_finalize();
    return data;
  }
  const std::size_t padding = aes_block - data.size() % aes_block;
  data.append(padding, static_cast<char>(padding));
  std::string chain = first_block_for(key, id, bytes);
  std::string out = chain + data;
  crypto->rijndael_init(true, as_octets(key), key.size(), true, as_octets(chain));
  for (std::size_t at = 0; at < data.size(); at += aes_block) {
    crypto->rijndael_process(as_octets(data) + at, as_octets(out) + aes_block + at);
  }
  crypto->rijndael_finalize();
  return out;
}

}  // namespace spool::worker::forms
