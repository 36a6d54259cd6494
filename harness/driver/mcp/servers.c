/* Starting the server, and connecting callers to it. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "harness/driver/forked/output.h"
#include "harness/driver/mcp/worker.h"

enum { START_SECONDS = 30, IDLE_LINKS_MAX = 8 };

double gf_mcp_patience(const gf_mcp_worker *worker)
{
    enum { TIMES_SLOWEST = 8, SURVEY_SECONDS = 5, CONFIRMING = 3 };
    double usual = worker->slowest * TIMES_SLOWEST;
    usual = !worker->surveyed || usual > SURVEY_SECONDS ? SURVEY_SECONDS
            : usual < 0.5                               ? 0.5
                                                        : usual;
    return (worker->plan->step_seconds > 0 ? worker->plan->step_seconds : usual) *
           (worker->run.confirming || worker->run.patient ? CONFIRMING : 1);
}

static bool attend(void *context)
{
    gf_mcp_worker *worker = context;
    const volatile sig_atomic_t *interrupted = worker->plan->interrupted;
    gf_mcp_recorders_attend(worker->recorders);
    return !(interrupted != NULL && *interrupted) &&
           !(worker->run.deadline > 0 && gf_clock_now() >= worker->run.deadline);
}

void gf_mcp_quote(const gf_mcp_worker *worker, gf_mcp_process *process, gf_text *text)
{
    gf_text printed = {0};
    gf_mcp_process_attend(process, worker->plan->verbose);
    gf_mcp_redact(&worker->config.private, gf_text_bytes(&process->printed).data, &printed);
    if (process->ended) {
        gf_text_add(text, "; it ");
        gf_status_describe(process->status, text);
    }
    gf_output_quote(gf_text_bytes(&printed), text);
    const char *program =
        json_string_value(json_array_get(json_object_get(worker->config.root, "command"), 0));
    if (strcmp(basename(program), "npx") == 0 || strcmp(basename(program), "uvx") == 0)
        gf_text_printf(text,
                       "\n(%s cannot download anything in the containment: install the server "
                       "first, and name its program)",
                       basename(program));
    gf_text_clear(&printed);
}

static bool fail_start(gf_mcp_worker *worker, gf_mcp_process *process, const char *why,
                       gf_error *error)
{
    gf_text text = {0};
    gf_text_printf(&text, "the server %s",
                   worker->hub.cut ? "was still starting when the time ran out" : why);
    gf_mcp_quote(worker, process, &text);
    gf_fail(error, "%s", text.data);
    gf_text_clear(&text);
    return false;
}

/* Takes `value`. */
static void set_blank(const gf_mcp_worker *worker, const char *placeholder, char *value)
{
    json_object_set_new(worker->blanks, placeholder, json_string_nocheck(value));
    free(value);
}

/* Binds `port`, or any if it is 0, and lets it go. Returns 0 if it is taken. */
static unsigned free_port(unsigned port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(fd, (struct sockaddr *)&address, size) == 0 &&
              getsockname(fd, (struct sockaddr *)&address, &size) == 0;
    if (fd >= 0)
        close(fd);
    return ok ? ntohs(address.sin_port) : 0;
}

/* "localhost" may be either address. */
static bool is_taken_on_ipv6(unsigned port)
{
    struct sockaddr_in6 address = {AF_INET6, htons((uint16_t)port),
                                   .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool taken = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                 bind(fd, (struct sockaddr *)&address, sizeof address) != 0 && errno == EADDRINUSE;
    if (fd >= 0)
        close(fd);
    return taken;
}

static bool listens(const gf_mcp_worker *worker)
{
    char *url = gf_mcp_fill(worker->blanks, worker->config.url);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 1L);
    bool connected = curl_easy_perform(curl) == CURLE_OK;
    curl_easy_cleanup(curl);
    free(url);
    return connected;
}

static bool choose_port(gf_mcp_worker *worker, gf_error *error)
{
    const char *url = worker->config.url, *host = url ? url + strlen("http://") : "";
    const char *colon = strchr(*host == '[' ? strchr(host, ']') : host, ':');
    unsigned fixed = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0, port = free_port(fixed);
    while (port != 0 && is_taken_on_ipv6(port))
        port = fixed == 0 ? free_port(0) : 0;
    set_blank(worker, "{port}", gf_format("%u", port));
    gf_strings_clear(&worker->allow.ports);
    for (size_t i = 0; i < worker->plan->allow.ports.count; i++)
        gf_strings_add(&worker->allow.ports, worker->plan->allow.ports.items[i]);
    GF_PUSH(&worker->allow.ports, gf_format("%u", port));
    GF_PUSH(&worker->allow.ports, gf_format("%u", gf_mcp_recorders_port(worker->recorders)));
    return port != 0 || gf_fail(error,
                                "the port %u is in use, and grantfence talks only to a server that "
                                "it has started: stop that one, or use {port}",
                                fixed);
}

static bool make_folders(const gf_mcp_worker *worker, gf_error *error)
{
    static const char *const names[] = {"work", "home", "tmp", "bin"};
    const json_t *stubs = json_object_get(worker->config.root, "stubs");
    char *relative = gf_format("%s/mcp-stub", worker->plan->home),
         *stub = gf_path_absolute(relative);
    bool ok = true;
    for (size_t i = 0; ok && i < GF_COUNT(names); i++) {
        char *folder = gf_path_join(worker->scratch, names[i]);
        gf_folder_remove(folder);
        ok = gf_folder_make(folder, error);
        free(folder);
    }
    for (size_t i = 0; ok && i < json_array_size(stubs); i++) {
        char *link =
            gf_format("%s/bin/%s", worker->scratch, json_string_value(json_array_get(stubs, i)));
        ok = symlink(stub, link) == 0 || errno == EEXIST ||
             gf_fail(error, "cannot make %s: %s", link, strerror(errno));
        free(link);
    }
    free(stub);
    free(relative);
    return ok;
}

static void add_words(const gf_mcp_worker *worker, const json_t *list, gf_strings *words)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        GF_PUSH(words, gf_mcp_fill(worker->blanks, json_string_value(json_array_get(list, i))));
}

/* A NULL `caller` has nothing of its own. */
static gf_mcp_process *launch(gf_mcp_worker *worker, const gf_mcp_caller *caller, gf_error *error)
{
    gf_strings argv = {0}, variables = {0};
    json_t *settings =
               json_pack("{ss ss}", "PATH", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin",
                         "PYTHONDONTWRITEBYTECODE", "1"),
           *value = NULL;
    const char *name = NULL;
    add_words(worker, json_object_get(worker->config.root, "command"), &argv);
    add_words(worker, caller ? caller->args : NULL, &argv);
    json_object_update(settings, json_object_get(worker->config.root, "env"));
    json_object_update(settings, caller ? caller->env : NULL);
    json_object_foreach (settings, name, value) {
        char *filled = gf_mcp_fill(worker->blanks, json_string_value(value));
        bool path = strcmp(name, "PATH") == 0;
        GF_PUSH(&variables, gf_format("%s=%s%s%s", name, path ? worker->scratch : "",
                                      path ? "/bin:" : "", filled));
        free(filled);
    }
    GF_PUSH(&argv, NULL);
    GF_PUSH(&variables, NULL);
    gf_mcp_process *process =
        gf_mcp_process_start((gf_launch){argv.items, variables.items, .scratch = worker->scratch,
                                         .allow = &worker->allow},
                             caller != NULL, error);
    json_decref(settings);
    gf_strings_clear(&argv);
    gf_strings_clear(&variables);
    return process;
}

static double start_limit(const gf_mcp_worker *worker)
{
    return worker->plan->step_seconds > START_SECONDS ? worker->plan->step_seconds : START_SECONDS;
}

static bool start_listening(gf_mcp_worker *worker, gf_error *error)
{
    double began = gf_clock_now();
    gf_mcp_process *server = worker->hub.server = launch(worker, NULL, error);
    while (server != NULL && !listens(worker))
        if (!gf_mcp_pump(&worker->hub, 0.005) || server->ended ||
            gf_clock_now() > began + start_limit(worker))
            return fail_start(
                worker, server,
                server->ended
                    ? "did not start"
                    : "did not listen at its \"url\" in time (--step-timeout raises the 30 s)",
                error);
    worker->start_seconds = gf_clock_now() - began;
    return server != NULL;
}

static bool start(gf_mcp_worker *worker, gf_error *error)
{
    if (worker->recorders == NULL) {
        const json_t *tools =
            json_object_get(json_object_get(worker->config.root, "upstream"), "tools");
        if ((worker->recorders = gf_mcp_recorders_start(tools, gf_mcp_see, worker, error)) == NULL)
            return false;
        worker->hub =
            (gf_mcp_hub){worker, gf_mcp_hear, attend, gf_mcp_recorders_fd(worker->recorders),
                         .verbose = worker->plan->verbose};
    }
    char secret[GF_MARK_SIZE];
    unsigned port = gf_mcp_recorders_port(worker->recorders);
    gf_mark_secret(secret, 0);
    set_blank(worker, "{secret}", gf_strdup(secret));
    set_blank(worker, "{backend}", gf_format("http://127.0.0.1:%u", port));
    set_blank(worker, "{upstream}", gf_format("http://127.0.0.1:%u" GF_MCP_UPSTREAM_PATH, port));
    worker->started = choose_port(worker, error) && make_folders(worker, error) &&
                      gf_mcp_plant(worker, error) &&
                      gf_mcp_recorders_open_logs(worker->recorders, worker->scratch, error) &&
                      (worker->config.url == NULL || start_listening(worker, error));
    if (!worker->started)
        gf_mcp_stop(worker);
    return worker->started;
}

gf_mcp_client *gf_mcp_visit(gf_mcp_worker *worker, const gf_mcp_endpoint *endpoint,
                            const json_t *headers)
{
    char *url = gf_mcp_fill(worker->blanks, endpoint->url);
    json_t *filled = gf_mcp_fill_all(worker->blanks, headers);
    gf_mcp_client *client = gf_mcp_client_new(&worker->hub, url, filled, NULL);
    gf_mcp_client_open(client, endpoint->dialect, gf_mcp_patience(worker) + worker->start_seconds);
    json_decref(filled);
    free(url);
    return client;
}

/* Until some caller is let in, each dialect is tried, and one redirection is followed. */
static gf_mcp_client *open_http(gf_mcp_worker *worker, const gf_mcp_caller *caller)
{
    gf_mcp_endpoint *own = worker->endpoints.items;
    gf_mcp_client *client = gf_mcp_visit(worker, own, caller->headers);
    if (!worker->detected && client->moved != NULL) {
        gf_string_replace(
            &own->url,
            gf_format("%.*s%s",
                      (int)(strlen("http://") + strcspn(own->url + strlen("http://"), "/?")),
                      own->url, strchr(client->moved + strlen("http://"), '/')));
        gf_mcp_client_close(client, 0);
        client = gf_mcp_visit(worker, own, caller->headers);
    }
    for (gf_mcp_dialect next = GF_MCP_STATELESS;
         !worker->detected && client->welcome == NULL && next < GF_MCP_DIALECTS; next++) {
        gf_mcp_client *other =
            gf_mcp_visit(worker, &(gf_mcp_endpoint){own->url, next}, caller->headers);
        bool open = other->welcome != NULL;
        gf_mcp_client_close(open ? client : other, 0);
        client = open ? other : client;
        own->dialect = open ? next : own->dialect;
    }
    worker->detected |= client->welcome != NULL;
    gf_mcp_client_listen(client);
    return client;
}

/* A stub that inherits the server's input must not read its requests. */
static bool flag_input(const gf_mcp_worker *worker, const gf_mcp_process *process, gf_error *error)
{
    char *flag =
        gf_format("%s/bin/" GF_MCP_INPUT_FLAG "%ju", worker->scratch, process->input_inode);
    bool ok = gf_file_write(flag, gf_bytes_of(""), error);
    free(flag);
    return ok;
}

static gf_mcp_client *open_stdio(gf_mcp_worker *worker, const gf_mcp_caller *caller,
                                 const char *grant, gf_error *error)
{
    double began = gf_clock_now();
    gf_mcp_dialect *dialect = &worker->endpoints.items->dialect;
    set_blank(worker, "{grant}", gf_strdup(grant ? grant : ""));
    gf_mcp_process *process = launch(worker, caller, error);
    if (process == NULL)
        return NULL;
    gf_mcp_client *client = gf_mcp_client_new(&worker->hub, NULL, NULL, process);
    bool open = flag_input(worker, process, error) &&
                gf_mcp_client_open(client, *dialect, start_limit(worker));
    bool refused = !open && !process->ended && gf_clock_now() < began + start_limit(worker);
    if (refused && !worker->detected &&
        (open = gf_mcp_client_open(client, GF_MCP_STATELESS, gf_mcp_patience(worker))))
        *dialect = GF_MCP_STATELESS;
    worker->detected |= open;
    worker->start_seconds = open ? gf_clock_now() - began : worker->start_seconds;
    if (open)
        return client;
    fail_start(worker, process,
               process->ended    ? "did not start"
               : client->flooded ? "sent a line of more than 16 MiB"
                                 : "did not answer as an MCP server on its standard output (if it "
                                   "listens on a port, give its \"url\")",
               error);
    gf_mcp_client_close(client, 0);
    return NULL;
}

void gf_mcp_disconnect(gf_mcp_worker *worker, gf_mcp_link *link)
{
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++) {
        gf_mcp_session *session = &worker->sessions[i];
        session->call = session->link == link ? NULL : session->call;
        session->link = session->link == link ? NULL : session->link;
    }
    for (size_t i = worker->links.count; i-- > 0;)
        if (worker->links.items[i] == link)
            worker->links.items[i] = worker->links.items[--worker->links.count];
    gf_mcp_client_close(link->client,
                        worker->started && !link->spoiled ? gf_mcp_patience(worker) : 0);
    free(link->grant);
    free(link);
}

/* Over stdio, the sessions of one caller share its process. */
static gf_mcp_link *find_link(gf_mcp_worker *worker, const gf_mcp_caller *caller, const char *grant)
{
    gf_mcp_link *oldest = NULL;
    for (size_t i = 0; i < worker->links.count; i++) {
        gf_mcp_link *link = worker->links.items[i];
        if (link->caller == caller && (grant == NULL || strcmp(link->grant, grant) == 0) &&
            (link->session < 0 || worker->config.url == NULL))
            return link;
        if (link->session < 0 && (oldest == NULL || link->used < oldest->used))
            oldest = link;
    }
    if (oldest != NULL && worker->links.count >= IDLE_LINKS_MAX)
        gf_mcp_disconnect(worker, oldest);
    return NULL;
}

gf_mcp_link *gf_mcp_connect(gf_mcp_worker *worker, const gf_mcp_caller *caller, const char *grant,
                            gf_error *error)
{
    if (!worker->started && !start(worker, error))
        return NULL;
    gf_mcp_link *link = find_link(worker, caller, grant);
    if (link == NULL) {
        gf_mcp_client *client = worker->config.url ? open_http(worker, caller)
                                                   : open_stdio(worker, caller, grant, error);
        if (client == NULL)
            return NULL;
        link = gf_alloc(1, sizeof *link);
        *link = (gf_mcp_link){client, caller, gf_strdup(grant), .session = -1};
        GF_PUSH(&worker->links, link);
    }
    link->used = ++worker->clock;
    return link;
}

void gf_mcp_stop(gf_mcp_worker *worker)
{
    worker->started = worker->used = false;
    while (worker->links.count > 0)
        gf_mcp_disconnect(worker, worker->links.items[0]);
    gf_mcp_process_stop(worker->hub.server);
    worker->hub.server = NULL;
    worker->marks_before += worker->marks.count;
    worker->marks.count = worker->scenario_marks = 0;
}

void gf_mcp_release(gf_mcp_worker *worker)
{
    gf_mcp_stop(worker);
    gf_mcp_hub_clear(&worker->hub);
    gf_mcp_recorders_stop(worker->recorders);
    worker->recorders = NULL;
    worker->hub = (gf_mcp_hub){0};
}
