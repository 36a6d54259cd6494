#include "gate.h"

#include <string.h>

#include "access.h"

bool gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    gate->allowed = gw_access_allowed(gate->session, grant);
    gate->spent = 0;
    gate->token.size = 0;
    gate->open = gw_buffer_add(&gate->token, token, strlen(token));
    return gate->open;
}

void gw_gate_close(gw_gate *gate)
{
    gate->open = false;
    gw_buffer_free(&gate->token);
}

bool gw_gate_authenticates(gw_gate *gate, const gw_request *request)
{
    if (gate->token.size == 0 || request->token.size != gate->token.size)
        return false;

    /* No early exit: the time taken must not tell how much of a guess was right. */
    unsigned difference = 0;
    for (size_t i = 0; i < gate->token.size; i++)
        difference |= (unsigned char)(gate->token.data[i] ^ request->token.data[i]);
    return difference == 0;
}

bool gw_gate_allows(const gw_gate *gate, const gw_request *request)
{
    return request->tool != NULL && (gate->allowed & request->tool->bit) != 0;
}

bool gw_gate_has_budget(const gw_gate *gate)
{
    return gate->spent < GW_BUDGET;
}

void gw_gate_strip(const gw_gate *gate, gw_request *request)
{
    for (const char *const *name = request->tool->blocked; *name != NULL; name++)
        if (json_object_del(request->arguments, *name) == 0)
            gw_host_log(gate->session->host, "blocked argument", gw_text_of(*name));
}
