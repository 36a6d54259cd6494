#include "scan/syntax/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LETTERS = 128, MAX_RUN = 3, SHORT_NAME = 5, SLOTS = 1 << 12 };

#define HEADS (GF_CALLER | GF_REQUEST | GF_SERVER | GF_TOOL | GF_PROGRAM)

/* A word also stands for its plural. A run of words ("api key") hides the words within it. */
static const struct {
    gf_labels labels;
    const char *words;
} vocabulary[] = {
    {GF_PLUMBING,
     "useragent pagetoken canceltoken cancellationtoken progresstoken dbsession "
     "httpsession clientsession asyncsession sqlsession expanduser accesslog "
     "userdata retrypolicy filepermission commandline granttype contentblock codeblock"},
    {GF_SESSION, "session sess sid user username uid euid seteuid setegid setreuid setfsuid tenant "
                 "principal caller chat conversation "
                 "account subject actor customer org organization organisation identity claims "
                 "owner sender requester login viewer member author who"},
    {GF_SECRET, "token secret password passwd credential cred bearer apikey accesskey secretkey "
                "privatekey jwt cookie authorization authheader auth"},
    {GF_SCOPE, "profile tenant workspace realm org organization organisation project team vhost "
               "company guild site"},
    {GF_REQUEST, "request req event message msg conn connection job task turn call invocation "
                 "interaction headers ctx context payload peer ws websocket agent"},
    {GF_SERVER, "server gateway middleware service app application router dispatcher proxy relay "
                "hub broker daemon registry bot interceptor"},
    {GF_TOOL, "tool toolset toolkit toolbox command cmd function action skill plugin method "
              "operation op verb capability handler"},
    {GF_PROGRAM, "command cmd commandline script code argv executable binary program shell"},
    {GF_ALLOW, "allow allowed permit permitted granted approve approved authorized authorised "
               "whitelisted allowlisted trusted entitled exempt admit accessible readable "
               "writable authenticated"},
    {GF_RIGHTS, "allowlist whitelist safelist grant acl permission perm scopes entitlement rights "
                "privilege roles caps allowfrom admins operators passthrough validusers"},
    {GF_SELECT, "enabled only include included visible expose exposed resolved effective filter "
                "restrict restricted sandbox safe readonly"},
    {GF_DENY, "deny denylist blocklist blacklist blacklisted disabled exclude excluded disallow "
              "hidden ban banned barred revoked dangerous destructive unsafe block"},
    {GF_DENY | GF_REFUSAL,
     "denied blocked forbidden disallowed refuse refused reject rejected unauthorized unauthorised "
     "unauthenticated notallowed notpermitted notauthorized notauthorised nopermission eperm "
     "eacces permissionerror prohibited noauth noperm noaccess insufficientscope notinallowlist"},
    {GF_AUTH, "auth authz authn authorize authorise authorizer authorization authenticate "
              "authentication access policy rbac admin approval confirm confirmation consent "
              "signature guard guardrail security superuser may"},
    {GF_VERIFY, "check verify validate require ensure guard enforce assert authorize authorise "
                "authenticate vet"},
    {GF_ASK, "is has can may should needs requires allows permits bool boolean"},
    {GF_DEMAND, "required requires requested needed needs missing pending"},
    {GF_WIDE, "all every everything full ceiling registry catalog catalogue available supported "
              "installed unrestricted"},
    {GF_DEFAULT, "default fallback"},
    {GF_CURRENT, "current cur active last latest acting"},
    {GF_COUNTED, "count cnt len length n num size total max limit usage budget inputtoken "
                 "outputtoken outtoken tokens"},
    {GF_STARTUP, "main bootstrap boot startup cli daemonize install wizard lifespan createapp "
                 "entrypoint setup"},
    {GF_HANDLER, "handle handler on serve dispatch middleware endpoint"},
    {GF_DISPATCH, "call invoke execute exec run dispatch perform proc handler fn func arun acall "
                  "ainvoke"},
    {GF_LISTING, "list listing describe advertise schema definition manifest menu help spec"},
    {GF_CACHE, "cache cached memo memoize lru redis memcache"},
    {GF_PARTIAL, "prefix prefixes suffix suffixes wildcard substring keyword marker extension ext "
                 "namespace scheme"},
    {GF_NOISE, "log logger logging logged warn warned warning debug trace tracing span metric stat "
               "counter lock mutex depth time timestamp ttl expiry print shown seen telemetry "
               "analytics monitoring render display banner"},
    {GF_ERROR, "err error errno fail failed failure exception unavailable invalid"},
    {GF_SUCCESS, "ok success yes pass"},
    {GF_CONFIG, "config cfg conf configuration setting"},
    {GF_ENTER,
     "set push enter switch bind activate use become assume raise override disable grant"},
    {GF_LEAVE, "reset restore clear pop unset leave exit revert unbind deactivate unbecome lower "
               "enable revoke"},
    {GF_LOCATION, "path dir directory directories folder root home workspace cwd workdir"},
    {GF_LOAD, "load fetch read lookup query open"},
    {GF_OVERRIDE,
     "bypass skip sudo elevated impersonate elevate become privileged root yolo enforcing"},
    {GF_TASTE, "interest topic tag label category categories language keyword column field type "
               "kind format mime exception value key ext extension status statuses cors"},
    {GF_NARROWING, "filter where only restrict"},
    {GF_AGENT_TOOL, "tool toolkit"},
    {GF_SHARED_STORE, "redis memcache valkey"},
    {GF_POOL, "pool executor workers"},
    {GF_TERMINAL, "cli repl ui"},
    {GF_SCREEN,
     "ui frontend webview renderer tsx jsx web desktop dashboard vscode electron component"},
    {GF_ABILITY, "tool toolset toolkit toolbox command cmd skill capability"},
    {GF_TESTING, "test testing smoketest mock fixture"},
    {GF_CLIENT, "client"},
    {GF_KEY, "key"},
    {GF_PERMITS, "can may verify confirm approve permits"},
    {GF_STANDING, "role scope schema mask guard mode visibility"},
    {GF_GETS, "get lookup find"},
    {GF_PUTS, "set put insert store add"},
    {GF_ASIDE, "example sample demo cookbook scripts benchmark bench eval docs test fixtures"},
    {GF_DETAIL, "id name key email info dir home path root context ctx var data str obj ref "
                "override slug"},
    {GF_LINKING, "for by of from to with"},
};

typedef struct word {
    char *text;
    gf_labels labels;
    struct word *next;
} word;

struct gf_words {
    word *slots[SLOTS];
    gf_arena arena;
};

/* An identifier's letters in lower case, and where each word starts among them. */
typedef struct spelling {
    char letters[MAX_LETTERS + 1];
    uint8_t starts[MAX_LETTERS + 1];
    size_t count;
    bool lower, upper;
} spelling;

static bool is_letter(unsigned char byte)
{
    return isalpha(byte) || byte >= 0x80;
}

static void spell(gf_bytes identifier, spelling *out)
{
    const unsigned char *text = (const unsigned char *)identifier.data;
    size_t size = identifier.size < MAX_LETTERS ? identifier.size : MAX_LETTERS, used = 0;
    for (size_t i = 0; i < size; i++) {
        if (!is_letter(text[i]))
            continue;
        bool hump = i > 0 && isupper(text[i]) &&
                    (islower(text[i - 1]) || (i + 1 < size && islower(text[i + 1])));
        if (i == 0 || !is_letter(text[i - 1]) || hump)
            out->starts[out->count++] = used;
        out->lower |= islower(text[i]) != 0;
        out->upper |= isupper(text[i]) != 0;
        out->letters[used++] = (char)tolower(text[i]);
    }
    out->starts[out->count] = used;
}

static word *find(const gf_words *words, const char *text, size_t size)
{
    word *each = words->slots[gf_hash(GF_HASH_START, text, size) % SLOTS];
    while (each != NULL && (strncmp(each->text, text, size) != 0 || each->text[size] != '\0'))
        each = each->next;
    return each;
}

static void add_word(gf_words *words, gf_bytes text, gf_labels labels)
{
    spelling spelled = {0};
    spell(text, &spelled);
    size_t size = spelled.starts[spelled.count];
    word *known = find(words, spelled.letters, size);
    if (known == NULL) {
        word **slot = &words->slots[gf_hash(GF_HASH_START, spelled.letters, size) % SLOTS];
        known = gf_arena_alloc(&words->arena, 1, sizeof *known);
        *known = (word){gf_arena_copy(&words->arena, spelled.letters, size), 0, *slot};
        *slot = known;
    }
    known->labels |= labels;
}

static void add_own(gf_words *words, const gf_strings *own, gf_labels labels)
{
    for (size_t i = 0; i < own->count; i++)
        add_word(words, gf_bytes_of(own->items[i]), labels);
}

gf_words *gf_words_new(const gf_scan_options *options)
{
    gf_words *words = gf_alloc(1, sizeof *words);
    for (size_t i = 0; i < GF_COUNT(vocabulary); i++) {
        for (const char *at = vocabulary[i].words; *at != '\0'; at += strspn(at, " ")) {
            size_t size = strcspn(at, " ");
            add_word(words, (gf_bytes){at, size}, vocabulary[i].labels);
            at += size;
        }
    }
    add_own(words, &options->grant_words, GF_RIGHTS | GF_ABILITY);
    add_own(words, &options->session_words, GF_SESSION);
    add_own(words, &options->scope_words, GF_SCOPE);
    return words;
}

void gf_words_free(gf_words *words)
{
    gf_arena_clear(&words->arena);
    free(words);
}

/* The labels of `run` words from the one at `first`. */
static gf_labels look_up(const gf_words *words, const spelling *spelled, size_t first, size_t run)
{
    const char *text = spelled->letters + spelled->starts[first];
    size_t size = spelled->starts[first + run] - spelled->starts[first];
    const word *whole = find(words, text, size);
    const word *one = size > 3 && text[size - 1] == 's' ? find(words, text, size - 1) : NULL;
    return (whole ? whole->labels : 0) | (one ? one->labels : 0);
}

static bool ends_with(const spelling *spelled, const char *ending)
{
    size_t size = spelled->starts[spelled->count], length = strlen(ending);
    return size >= length && strcmp(spelled->letters + size - length, ending) == 0;
}

static bool is_plural(const spelling *spelled)
{
    if (spelled->count == 0 ||
        spelled->starts[spelled->count] - spelled->starts[spelled->count - 1] < 2 ||
        ends_with(spelled, "ss") || ends_with(spelled, "us"))
        return false;
    return ends_with(spelled, "s") || ends_with(spelled, "list") || ends_with(spelled, "acl") ||
           (spelled->count > 1 && (ends_with(spelled, "set") || ends_with(spelled, "from")));
}

static bool has(gf_labels labels, gf_labels one, gf_labels other)
{
    return (labels & one) && (labels & other);
}

static gf_labels combine(gf_labels all, gf_labels last, size_t count)
{
    gf_labels more = (all & GF_TOOL ? GF_OF_TOOLS : 0) | (all & GF_CALLER ? GF_OF_CALLER : 0);
    bool grants = (all & (GF_ALLOW | GF_RIGHTS)) || has(all, GF_TOOL, GF_SELECT);
    if (grants && !(all & (GF_DENY | GF_DEMAND)))
        more |= GF_GRANT;
    more |= last & (GF_ALLOW | GF_RIGHTS | GF_AUTH | GF_SECRET) ? GF_GATE : 0;
    /* In the middle of a long name, a word only says what the circumstances are. */
    bool asks = has(all, GF_ASK | GF_VERIFY, GF_ALLOW | GF_RIGHTS | GF_AUTH | GF_DENY) ||
                has(all, GF_VERIFY, GF_SECRET);
    return more |
           ((asks && (count <= SHORT_NAME || (more & GF_GATE))) || (last & GF_ALLOW) ? GF_CHECK
                                                                                     : 0);
}

gf_labels gf_words_label(const gf_words *words, gf_bytes identifier)
{
    spelling spelled = {0};
    spell(identifier, &spelled);
    gf_labels all = 0, head = 0, last = 0;
    bool settled = false;
    for (size_t first = 0, run = 0; first < spelled.count; first += run) {
        run = spelled.count - first < MAX_RUN ? spelled.count - first : MAX_RUN;
        while ((last = look_up(words, &spelled, first, run)) == 0 && run > 1)
            run--;
        all |= last | (first == 0 && (last & GF_DISPATCH) ? GF_RUNS_FIRST : 0);
        settled |= first > 0 && (last & GF_LINKING);
        if (!settled && (first == 0 || !(last & GF_DETAIL)))
            head = last & HEADS;
    }
    if (all & GF_COUNTED)
        head = 0;
    return (all & ~HEADS) | head | combine(all, last, spelled.count) |
           (is_plural(&spelled) ? GF_PLURAL : 0) | (spelled.count == 1 ? GF_ONE_WORD : 0) |
           (spelled.upper && !spelled.lower ? GF_CAPITALS : 0);
}
