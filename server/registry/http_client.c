#include "registry/http_client.h"

#include "base/memory.h"
#include "format/json_document.h"
#include "value/packed.h"

#include <curl/curl.h>
#include <stdlib.h>

enum {
    CONNECT_TIMEOUT_S = 5,
    REQUEST_TIMEOUT_S = 30,
    SCHEMA_NOT_FOUND = 40403, /* the error_code in the body of the registry's 404 */
};

struct http_client {
    const struct registry_options *options;
    CURL *curl;
    struct curl_slist *headers;
    struct buffer body;
};

static bool has_part(CURLU *url, CURLUPart which, const char *expected) {
    char *part = nullptr;
    bool has = curl_url_get(url, which, &part, 0) == CURLUE_OK &&
               (!expected || strcmp(part, expected) == 0);
    curl_free(part);
    return has;
}

bool registry_check_url(const char *url, struct error *error) {
    CURLU *parts = curl_url();
    bool is_web =
        !strchr(url, ',') && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
        (has_part(parts, CURLUPART_SCHEME, "http") || has_part(parts, CURLUPART_SCHEME, "https")) &&
        !has_part(parts, CURLUPART_QUERY, nullptr) && !has_part(parts, CURLUPART_FRAGMENT, nullptr);
    bool has_user = has_part(parts, CURLUPART_USER, nullptr);
    curl_url_cleanup(parts);
    if (!is_web)
        return fail(error, ERROR_INVALID, "expected one URL, such as http://localhost:8081");
    return !has_user ||
           fail(error, ERROR_INVALID, "give credentials as username and password, not in the URL");
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    struct buffer *body = context;
    if (body->size + size > LIMIT_SCHEMA_BYTES)
        return 0;
    buffer_append(body, bytes, size);
    return size;
}

static int on_progress(void *stopping, curl_off_t to_receive, curl_off_t received,
                       curl_off_t to_send, curl_off_t sent) {
    return *(const atomic_bool *)stopping;
}

static void set_credentials(CURL *curl, const struct registry_options *options) {
    const struct {
        CURLoption option;
        const char *text;
    } settings[] = {
        {CURLOPT_USERNAME, options->username}, {CURLOPT_PASSWORD, options->password},
        {CURLOPT_CAINFO, options->ca_file},    {CURLOPT_SSLCERT, options->cert_file},
        {CURLOPT_SSLKEY, options->key_file},   {CURLOPT_KEYPASSWD, options->key_password},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].text)
            curl_easy_setopt(curl, settings[i].option, settings[i].text);
    if (options->ca_file) /* it is trusted instead of the system's, not beside them */
        curl_easy_setopt(curl, CURLOPT_CAPATH, (char *)nullptr);
}

struct http_client *http_client_new(const struct registry_options *options,
                                    const atomic_bool *stopping) {
    struct http_client *client = allocate(1, sizeof *client);
    CURL *curl = client->curl = curl_easy_init();
    client->options = options;
    client->headers = curl_slist_append(
        nullptr, "Accept: application/vnd.schemaregistry.v1+json, application/json");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "ktabled/" KTABLED_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &client->body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, stopping);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    set_credentials(curl, options);
    return client;
}

void http_client_free(struct http_client *client) {
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    buffer_free(&client->body);
    free(client);
}

static bool request(struct http_client *client, const char *path, long *status,
                    struct error *error) {
    const char *base = client->options->url;
    int base_size = (int)strlen(base) - (base[strlen(base) - 1] == '/');
    char *url = text_of("%.*s%s", base_size, base, path);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    free(url);
    client->body.size = 0;
    CURLcode code = curl_easy_perform(client->curl);
    if (code == CURLE_WRITE_ERROR)
        return fail(error, ERROR_UNAVAILABLE, "its answer is larger than %ld MiB",
                    LIMIT_SCHEMA_BYTES / MIB);
    if (code != CURLE_OK)
        return fail(error, ERROR_UNAVAILABLE, "%s%s", curl_easy_strerror(code),
                    code == CURLE_PEER_FAILED_VERIFICATION ? "; check ca_file" : "");
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, status);
    return true;
}

bool http_client_get(struct http_client *client, const char *path, struct arena *arena,
                     struct value *answer, struct error *error) {
    long status = 0;
    if (!request(client, path, &status, error))
        return false;
    if (!json_parse(buffer_slice(&client->body), arena, answer, error))
        *answer = value_null(NULL_MISSING);
    if (status == 200 && answer->kind == VALUE_OBJECT)
        return true;

    /* A bare 404 may come from a proxy or a wrong path, and says nothing about the schema. */
    struct value code = packed_member(answer, SLICE("error_code"));
    if (status == 404 && code.kind == VALUE_INTEGER && code.integer == SCHEMA_NOT_FOUND)
        return fail(error, ERROR_NOT_FOUND, "it has no such schema");
    const char *advice = status == 401 || status == 403  ? "; check username and password"
                         : status < 500 && status != 429 ? "; check url"
                                                         : "";
    return fail(error, ERROR_UNAVAILABLE, "it answered HTTP %ld and no schema%s", status, advice);
}

char *http_client_escape(struct http_client *client, struct slice text) {
    char *escaped = text.size ? curl_easy_escape(client->curl, text.data, (int)text.size) : nullptr;
    char *copy = text_of("%s", escaped ? escaped : "");
    curl_free(escaped);
    return copy;
}
