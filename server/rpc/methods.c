#include "rpc/methods.h"

#include "base/memory.h"

struct method {
    const char *name;
    method_handler *handle;
    size_t fewest, most;
    enum method_kind kind;
    const char *params;
};

#define METHOD_ENTRY(name, ...) {#name, method_##name, __VA_ARGS__},
static const struct method methods[] = {METHODS(METHOD_ENTRY)};

#define METHOD_NAME(name, ...) " " #name

static const struct method *find_method(struct call *call) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (wire_is(call->request.method, methods[i].name))
            return &methods[i];
    error_set(&call->error, ERROR_INVALID, "no such method; there are:" METHODS(METHOD_NAME));
    return nullptr;
}

static bool admit(struct call *call, const struct method *method) {
    if (method->kind == METHOD_CONTROL && !call->trusted)
        return fail(&call->error, ERROR_DENIED, "%s is only for the server's user or root",
                    method->name);
    size_t count = call->request.param_count;
    if (count < method->fewest || count > method->most)
        return fail(&call->error, ERROR_INVALID, "the params of %s are [%s]", method->name,
                    method->params);
    return true;
}

static enum dispatch run_request(struct call *call) {
    const struct method *method = find_method(call);
    if (method && admit(call, method)) {
        if (method->kind != METHOD_QUICK && !call->deferred)
            return method->kind == METHOD_SLOW ? DISPATCH_SLOW : DISPATCH_CONTROL;
        size_t start = call->reply->size;
        wire_begin_reply(&call->result, call->request.id);
        if (method->handle(call))
            return DISPATCH_DONE;
        call->reply->size = start;
        if (call->awaited)
            return DISPATCH_BARRIER;
    }
    call_write_error(call);
    return DISPATCH_DONE;
}

enum dispatch dispatch(struct call *call, struct ktable_bytes message) {
    call->code = KTABLE_OK;
    call->awaited = nullptr;
    enum wire_request_kind kind = wire_read_request(message, &call->request);
    if (kind == WIRE_REQUEST)
        return run_request(call);
    if (kind == WIRE_NOTIFICATION)
        return DISPATCH_DONE;
    error_set(&call->error, ERROR_INVALID,
              "a request is the MessagePack array [0, id, method, [param, ...]]");
    call_write_error(call);
    return kind == WIRE_NOT_RPC ? DISPATCH_NOT_RPC : DISPATCH_DONE;
}
