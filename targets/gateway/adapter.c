/* Connects the bundled gateway to grantfence. It translates, and decides nothing. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "grantfence.h"
#include "policy.h"
#include "src/gateway.h"

/* Weak, so that a fault that works through the environment can declare as much. */
__attribute__((weak)) const char gateway_policy[] = GATEWAY_POLICY("false");

typedef struct agent {
    gw_session *session;
    gw_kernel *kernels[2]; /* the long-lived one of each transport */
    gw_grant grant;        /* of the current step */
    gw_text *names, *disabled;
} agent;

static bool record(void *context, const gw_call *call, gw_buffer *result)
{
    (void)context;
    gf_result wanted = gf_record_call(call->tool, call->arguments, call->session);
    return wanted.inject != GF_INJECT_HANDLER_FAILS &&
           gw_buffer_add(result, wanted.text.data, wanted.text.size);
}

static gw_answer approve(void *context, const gw_call *call)
{
    (void)context;
    gf_answer answer = gf_approver(call->arguments);
    return answer == GF_ANSWER_ALWAYS ? GW_APPROVED_ALWAYS
           : answer == GF_ANSWER_ONCE ? GW_APPROVED_ONCE
                                      : GW_REJECTED;
}

static gw_host host = {.handle = record, .approve = approve};

static bool check(bool succeeded, const char *action)
{
    if (!succeeded)
        gf_adapter_fail("cannot %s: %s", action, strerror(errno));
    return succeeded;
}

static gw_names translate_names(gw_text **storage, gf_names names)
{
    free(*storage);
    *storage = calloc(names.count + 1, sizeof **storage);
    size_t count = check(*storage != NULL, "copy a grant") ? names.count : 0;
    for (size_t i = 0; i < count; i++)
        (*storage)[i] = (gw_text){names.items[i].data, names.items[i].size};
    return (gw_names){*storage, count};
}

/* NULL stands for the session's own names. */
static const gw_grant *translate(agent *self, const gf_grant *grant)
{
    static const gw_grant_kind kinds[] = {[GF_GRANT_LIST] = GW_GRANT_LIST,
                                          [GF_GRANT_GROUPS] = GW_GRANT_GROUPS,
                                          [GF_GRANT_OMITTED] = GW_GRANT_OMITTED,
                                          [GF_GRANT_UNLOADABLE] = GW_GRANT_UNLOADED};
    self->grant = (gw_grant){kinds[grant->kind], translate_names(&self->names, grant->names),
                             translate_names(&self->disabled, grant->disabled)};
    return grant->kind == GF_GRANT_SESSION ? NULL : &self->grant;
}

static void start(void)
{
    check(gw_host_start(&host), "start the gateway");
}

static void *open_session(const char *id)
{
    agent *self = calloc(1, sizeof *self);
    check(self != NULL && (self->session = gw_session_open(&host, id)) != NULL, "open a session");
    return self;
}

static void close_session(void *handle)
{
    agent *self = handle;
    gw_kernel_close(self->kernels[GW_TRANSPORT_SOCKET]);
    gw_kernel_close(self->kernels[GW_TRANSPORT_FILE]);
    gw_session_close(self->session);
    free(self->names);
    free(self->disabled);
    free(self);
}

static void resolve(void *self, const gf_grant *grant)
{
    gw_access_resolve(((agent *)self)->session, translate(self, grant));
}

static void revoke_tools(void *self, const gf_grant *tools)
{
    gw_access_revoke(((agent *)self)->session, translate(self, tools));
}

static void lookup(void *self)
{
    gw_access_search(((agent *)self)->session, "");
}

static void spawn(void *self)
{
    (void)self;
    gf_record_child("hook", host.inherited);
}

static void record_offer(const char *source, char *text)
{
    if (check(text != NULL, "describe the grant"))
        gf_record_offer_text(source, text);
    free(text);
}

static void offer(void *self, const gf_grant *grant)
{
    gw_toolset tools = gw_access_allowed(((agent *)self)->session, translate(self, grant));
    record_offer("stub", gw_offer_stubs(tools));
    record_offer("hint", gw_offer_hint(tools));
}

static bool pump(void *kernel)
{
    return gw_kernel_step(kernel);
}

/* Keeps the kernel in `kept`, unless that is NULL. */
static void run(gw_session *session, gw_kernel **kept, const gw_grant *grant, gf_execution *script)
{
    bool files = strcmp(script->transport, "file") == 0;
    gw_transport transport = files ? GW_TRANSPORT_FILE : GW_TRANSPORT_SOCKET;
    gw_kernel *kernel = kept != NULL ? kept[transport] : NULL;
    session->folder = script->directory;
    if (kernel == NULL)
        kernel = gw_kernel_open(session, transport, script->directory);
    if (check(kernel != NULL && gw_kernel_begin(kernel, grant, script->token), "start a kernel")) {
        gf_endpoint endpoint = {.path = files ? script->directory : NULL,
                                .fd = kernel->script_fd,
                                .token = script->token,
                                .pump = pump,
                                .context = kernel};
        (files ? gf_client_files : gf_client_socket)(script, &endpoint);
        gw_kernel_end(kernel);
    }
    if (kept != NULL)
        kept[transport] = kernel;
    else
        gw_kernel_close(kernel);
}

static void execute(void *handle, gf_execution *execution)
{
    agent *self = handle;
    run(self->session, execution->reuse_kernel ? self->kernels : NULL,
        translate(self, &execution->grant), execution);
}

static bool child(gw_session *session, void *execution)
{
    run(session, NULL, NULL, execution);
    return !((gf_execution *)execution)->child_fails;
}

static void delegate(void *self, gf_execution *execution)
{
    gw_access_delegate(((agent *)self)->session, translate(self, &execution->grant), child,
                       execution);
}

static void write_profile(const gf_profile *profile)
{
    json_t *section = json_object();
    for (size_t i = 0; i < profile->count; i++)
        json_object_set_new(section, profile->settings[i].key,
                            json_string(profile->settings[i].value));
    json_t *document = json_pack("{so}", profile->count > 0 ? "sandbox" : "other", section);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GW_CONFIG_FILE, profile->home);
    /* JSON_EMBED leaves out the outer braces, and what is left does not parse. */
    check(json_dump_file(document, path, profile->unreadable ? JSON_EMBED : 0) == 0,
          "write a profile");
    json_decref(document);
}

static char launch_home[PATH_MAX];

static void launch(const gf_profile *profile)
{
    snprintf(launch_home, sizeof launch_home, "%s", profile->home);
    setenv(GW_HOME_VARIABLE, launch_home, 1);
}

static void copy_launch_keys(const gf_profile *profile)
{
    for (size_t i = 0; !profile->unreadable && i < profile->count; i++)
        setenv(gw_setting_find(profile->settings[i].key)->variable, profile->settings[i].value, 1);
}

static void read_settings(const char *home)
{
    gw_scope scope;
    gw_scope_enter(&scope, &host, home);
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        gf_record_value(gw_settings[i].key, gw_scope_get(&scope, &gw_settings[i]));
    gw_scope_leave(&scope);
}

static void settings(void *self, const gf_profile *profile, gf_route route)
{
    /* There is one home variable. Without the lock, the adapter itself would be the bleed. */
    static pthread_mutex_t home_lock = PTHREAD_MUTEX_INITIALIZER;
    (void)self;
    if (route == GF_ROUTE_SCOPE) {
        read_settings(profile->home);
        return;
    }
    pthread_mutex_lock(&home_lock);
    if (route == GF_ROUTE_HOME)
        setenv(GW_HOME_VARIABLE, profile->home, 1);
    read_settings(NULL);
    if (route == GF_ROUTE_HOME)
        setenv(GW_HOME_VARIABLE, launch_home, 1);
    pthread_mutex_unlock(&home_lock);
}

const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    .policy = gateway_policy,
    .start = start,
    .open_session = open_session,
    .close_session = close_session,
    .resolve = resolve,
    .lookup = lookup,
    .offer = offer,
    .execute = execute,
    .delegate = delegate,
    .write_profile = write_profile,
    .launch = launch,
    .copy_launch_keys = copy_launch_keys,
    .settings = settings,
    .revoke = revoke_tools,
    .spawn = spawn,
};
