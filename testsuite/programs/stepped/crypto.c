/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* OpenSSL's assembly, whose CFA is in odd registers or loaded from the stack. */
#include <openssl/bn.h>
#include <openssl/evp.h>

#include "stepped.h"

static unsigned char input[768], output[sizeof(input) + EVP_MAX_BLOCK_LENGTH];
static const unsigned char key[EVP_MAX_KEY_LENGTH] = "a key of no value, but long enough";

static OPAQUE int digest(const char *name)
{
	EVP_MD *method;
	int done;

	TOGGLE_STEPPING();
	method = EVP_MD_fetch(NULL, name, NULL);
	TOGGLE_STEPPING();
	done = EVP_Digest(input, 300, output, NULL, method, NULL);
	EVP_MD_free(method);
	return done;
}

static OPAQUE int encrypt(const char *name)
{
	EVP_CIPHER_CTX *context;
	int size, done;

	TOGGLE_STEPPING();
	context = EVP_CIPHER_CTX_new();
	done = EVP_EncryptInit(context, EVP_get_cipherbyname(name), key, key);
	TOGGLE_STEPPING();
	done = done && EVP_EncryptUpdate(context, output, &size, input, sizeof(input)) &&
	       EVP_EncryptFinal(context, output, &size);
	EVP_CIPHER_CTX_free(context);
	return done;
}

static OPAQUE int exponentiate(int bits)
{
	BN_CTX *context;
	BN_MONT_CTX *montgomery;
	BIGNUM *modulus, *number, *result;
	int done;

	TOGGLE_STEPPING();
	context = BN_CTX_new();
	montgomery = BN_MONT_CTX_new();
	modulus = BN_CTX_get(context);
	number = BN_CTX_get(context);
	result = BN_CTX_get(context);
	done = BN_set_bit(modulus, bits - 1) && BN_add_word(modulus, 12345) &&
	       BN_set_word(number, 65537) && BN_MONT_CTX_set(montgomery, modulus, context);
	TOGGLE_STEPPING();
	done = done &&
	       BN_mod_exp_mont_consttime(result, number, number, modulus, context, montgomery);
	BN_MONT_CTX_free(montgomery);
	BN_CTX_free(context);
	return done;
}

int main(void)
{
	int done = digest("SHA1") && digest("SHA256") && digest("SHA512") && digest("SHA3-256") &&
		   encrypt("aes-128-cbc") && encrypt("aes-256-gcm") && encrypt("aes-128-ctr") &&
		   encrypt("chacha20-poly1305") && exponentiate(256) && exponentiate(512);

	TOGGLE_STEPPING();
	OPENSSL_cleanup();
	TOGGLE_STEPPING();
	return !done;
}
