#include "scan/syntax/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LETTERS = 128, MAX_RUN = 3 };

/* A word also stands for its plural. A run of words ("api key") hides the words within it, so a
 * row with no tags takes a misleading phrase out. */
static const struct {
    gf_tags tags;
    const char *words;
} vocabulary[] = {
    {0, "useragent maxtoken tokencount numtoken inputtoken outputtoken totaltoken prompttoken "
        "completiontoken tokenlimit tokenusage pagetoken canceltoken cancellationtoken tokenizer "
        "dbsession httpsession clientsession asyncsession sqlsession sessionfactory sessionmaker "
        "sessionmanager sessionstore usermanager "
        "expanduser userdata usersite userbase accesslog accesstime retrypolicy looppolicy "
        "filepermission commandline granttype tokenbudget maybe autherror guardenabled"},
    {GF_ALLOW, "allow allowed allowable permit permitted granted approved authorized authorised "
               "whitelisted allowlisted trusted entitled sanctioned accepted cleared exempt "
               "admitted admit admits admissible eligible vetted licensed"},
    {GF_GRANT, "allowlist whitelist safelist passlist permitlist grant acl permission perm scopes "
               "entitlement rights privilege priv privs role toolset capabilities caps allowfrom "
               "clearance accesslist admins memberof"},
    {GF_SELECT,
     "enabled enable only include included visible expose exposed selected resolved effective "
     "active restrict restricted restriction filter session sandbox unlocked"},
    {GF_TOOL,
     "tool toolset toolkit toolbox command cmd function action skill plugin method operation op "
     "verb capability procedure rpc program binary binaries executable"},
    {GF_DENY, "deny denied denial denylist block blocked blocklist blacklist blacklisted forbid "
              "forbidden disabled exclude excluded disallow disallowed refuse refused refusal "
              "reject rejected unauthorized unauthorised unauthenticated banned revoked "
              "notallowed notpermitted notauthorized notauthorised nopermission eperm eacces "
              "dangerous unsafe violation "
              "prohibited permissionerror hidden barred suspended noauth authrequired noperm "
              "notentitled notamember noaccess insufficientscope"},
    {GF_SESSION, "session sess sid user username uid tenant principal caller chat conversation "
                 "account acct subject actor customer org organization organisation identity "
                 "claims owner sender requester login viewer member peer clientid "
                 "company merchant subscriber visitor employee patient student player buyer "
                 "seller who whoami euid"},
    {GF_REQUEST, "request req event message msg conn connection job task turn agent client "
                 "headers call invocation interaction"},
    {GF_SECRET, "token secret password passwd passphrase credential cred bearer apikey accesskey "
                "secretkey privatekey jwt cookie authorization accesstoken authtoken authheader"},
    {GF_SCOPE, "profile tenant workspace realm org organization organisation project team vhost "
               "company merchant shop storefront brand guild clinic school persona"},
    {GF_CURRENT, "current cur curr active last latest acting effective"},
    {GF_AUTH, "auth authz authn authorize authorise authorizer authorization authenticate "
              "authenticated authentication access policy policies rbac admin approval approve "
              "confirm confirmation consent "
              "signature hmac enforcer guard guardrail security may scope superuser"},
    {GF_VERIFY, "check checker verify verifier validate validator require required requires "
                "ensure guard enforce enforcer assert gate authorize authorise authenticate vet "
                "passes evaluate"},
    {GF_ASK, "is has can may should allows permits"},
    {GF_DEFAULT, "default fallback public"},
    {GF_DEMAND, "required requirement needed needs missing lacking pending"},
    {GF_STORE, "put insert add store set save"},
    {GF_REACHABLE, "accessible readable writable viewable usable admin superuser"},
    {GF_ADMITTED, "authenticated authed authorized authorised loggedin"},
    {GF_DISPLAY, "banner render display format print show preview"},
    {GF_LASTING, "permanent persistent"},
    {GF_WITHHELD, "hidden disabled exclude excluded block"},
    {GF_SHARING, "multiplex multiplexed multiplexing multitenant multiuser multiprofile"},
    {GF_TASTE,
     "interest topic tag label category categories preference preferred favourite favorite "
     "language locale keyword subscription subscribed followed following watched muted kind type "
     "level genre filter"},
    {GF_TERMINAL, "cli repl"},
    {GF_VACANT, "empty isempty"},
    {GF_NARROW, "filter where restrict"},
    {GF_WIDE, "all every everything full any ceiling registry registered catalog catalogue "
              "builtin available known unrestricted wildcard universe"},
    {GF_COUNTED, "count cnt len length n nr num size total max limit"},
    {GF_STARTUP, "main init initialize initialise setup configure bootstrap boot startup cli argv "
                 "daemonize install wizard lifespan createapp entrypoint"},
    {GF_HANDLER, "handle handler on serve dispatch view middleware route endpoint callback worker "
                 "process"},
    {GF_DISPATCH, "call invoke execute exec run dispatch perform forward proc handler arun "
                  "acall ainvoke astream"},
    {GF_LISTING, "list listing describe advertise advertised available visible exposed schema "
                 "definition catalog catalogue manifest discover offer offered menu help spec"},
    {GF_CACHE, "cache cached memo memoize memoized memoise lru redis memcache memcached"},
    {GF_PATTERN, "prefix prefixes suffix suffixes pattern glob regex re wildcard substring keyword "
                 "marker extension ext namespace"},
    {GF_NOISE, "log logger logging logged warn warned warning debug trace span metric stat "
               "counter lock mutex depth time timestamp ts ttl expiry expires print printed shown "
               "seen notified at printf fprintf syslog perror"},
    {GF_ERROR, "err error errno fail failed failure exception unavailable timeout"},
    {GF_CONFIG, "config cfg conf configuration setting"},
    {GF_RESTORE,
     "reset restore clear pop unset leave exit revert unbind deactivate regain unbecome drop"},
    {GF_ENTER, "set push enter switch bind activate swap use become assume impersonate elevate"},
    {GF_SAVED, "prev previous old saved orig original prior backup outer before"},
    {GF_SERVER, "server gateway middleware service app application router dispatcher proxy relay "
                "hub broker daemon registry bot host interceptor servicer"},
    {GF_LOCATION, "path dir directory directories folder file filename root url uri home"},
    {GF_LOAD, "load fetch read lookup get find query resolve open parse"},
    {GF_CONTEXT, "context ctx contextvars"},
    {GF_LABEL, "name id key slug"},
    {GF_OVERRIDE,
     "override bypass sudo elevated impersonated readonly impersonate elevate become privileged"},
    {GF_SAFE, "safe valid ok success pass accept readonly"},
    {GF_PROMPT, "prompt input getpass ask"},
    {GF_POOL, "pool executor thread threadpool workers"},
    {GF_REWRITE,
     "normalize normalise normalized normalised canonical canonicalize canonicalise alias aliases "
     "normpath "
     "realpath unquote "
     "unescape fuzzy closematches lowercase tolower strlwr trim fold sanitize sanitise"},
    {GF_FALLIBLE, "load fetch read open fopen parse query connect malloc calloc alloc strdup stat "
                  "getpwnam getpwuid getgrnam getgrgid getspnam getpeereid getpeername getaddrinfo "
                  "getxattr opendir realpath recv "
                  "getgrouplist getsockopt regcomp dlopen popen"},
};

typedef struct word {
    char *text;
    gf_tags tags;
} word;

struct gf_words {
    GF_ARRAY(word) sorted;
};

/* An identifier's letters in lower case, and where each word starts among them. */
typedef struct spelling {
    char letters[MAX_LETTERS + 1];
    size_t starts[MAX_LETTERS + 1], count;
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

static int compare_words(const void *left, const void *right)
{
    const char *one = ((const word *)left)->text, *other = ((const word *)right)->text;
    return *one != *other ? (unsigned char)*one - (unsigned char)*other : strcmp(one, other);
}

static void add_word(gf_words *words, gf_bytes text, gf_tags tags)
{
    spelling spelled = {0};
    spell(text, &spelled);
    for (size_t i = 0; i < words->sorted.count; i++) {
        if (strcmp(words->sorted.items[i].text, spelled.letters) == 0) {
            words->sorted.items[i].tags |= tags;
            return;
        }
    }
    GF_PUSH(&words->sorted, (word){gf_strdup(spelled.letters), tags});
}

static void add_own(gf_words *words, const gf_strings *own, gf_tags tags)
{
    for (size_t i = 0; i < own->count; i++)
        add_word(words, gf_bytes_of(own->items[i]), tags);
}

gf_words *gf_words_new(const gf_scan_options *options)
{
    gf_words *words = gf_alloc(1, sizeof *words);
    for (size_t i = 0; i < GF_COUNT(vocabulary); i++) {
        for (const char *at = vocabulary[i].words; *at != '\0'; at += strspn(at, " ")) {
            size_t size = strcspn(at, " ");
            add_word(words, (gf_bytes){at, size}, vocabulary[i].tags);
            at += size;
        }
    }
    add_own(words, &options->grant_words, GF_GRANT);
    add_own(words, &options->session_words, GF_SESSION);
    add_own(words, &options->scope_words, GF_SCOPE);
    qsort(words->sorted.items, words->sorted.count, sizeof(word), compare_words);
    return words;
}

void gf_words_free(gf_words *words)
{
    for (size_t i = 0; i < words->sorted.count; i++)
        free(words->sorted.items[i].text);
    free(words->sorted.items);
    free(words);
}

/* Adds the tags of `run` words from the one at `first`. False if they spell nothing known. */
static bool look_up(const gf_words *words, const spelling *spelled, size_t first, size_t run,
                    gf_tags *tags)
{
    char text[MAX_LETTERS + 1];
    size_t size = spelled->starts[first + run] - spelled->starts[first];
    memcpy(text, spelled->letters + spelled->starts[first], size);
    bool found = false, plural = size > 3 && text[size - 1] == 's';
    for (size_t cut = 0; cut <= plural; cut++) {
        text[size - cut] = '\0';
        const word *known = bsearch(&(word){.text = text}, words->sorted.items, words->sorted.count,
                                    sizeof(word), compare_words);
        *tags |= known ? known->tags : 0;
        found |= known != NULL;
    }
    return found;
}

/* C counts with a bare `n` in front: `nallowed`. */
static gf_tags tags_as_count(const gf_words *words, spelling *spelled, size_t index)
{
    gf_tags tags = 0;
    if (spelled->letters[spelled->starts[index]] != 'n')
        return 0;
    spelled->starts[index]++;
    look_up(words, spelled, index, 1, &tags);
    spelled->starts[index]--;
    return tags & (GF_ALLOW | GF_GRANT | GF_DENY) ? tags | GF_COUNTED : 0;
}

static bool ends_with(const spelling *spelled, const char *ending)
{
    size_t size = spelled->starts[spelled->count], length = strlen(ending);
    return size >= length && strcmp(spelled->letters + size - length, ending) == 0;
}

static bool is_plural(const spelling *spelled)
{
    if (ends_with(spelled, "ss") || ends_with(spelled, "us"))
        return false;
    return ends_with(spelled, "s") || ends_with(spelled, "list") || ends_with(spelled, "acl") ||
           (spelled->count > 1 && ends_with(spelled, "set"));
}

gf_tags gf_words_tag(const gf_words *words, gf_bytes identifier)
{
    spelling spelled = {0};
    spell(identifier, &spelled);
    gf_tags tags = is_plural(&spelled) ? GF_PLURAL : 0;
    for (size_t first = 0, run = 0; first < spelled.count; first += run) {
        bool known = false;
        run = spelled.count - first < MAX_RUN ? spelled.count - first : MAX_RUN;
        while (!(known = look_up(words, &spelled, first, run, &tags)) && run > 1)
            run--;
        tags |= known ? 0 : tags_as_count(words, &spelled, first);
    }
    return tags | (spelled.upper && !spelled.lower ? GF_CAPITALS : 0);
}

bool gf_tags_name_grant(gf_tags tags)
{
    if (tags & GF_DENY)
        return false;
    if (((tags & GF_REACHABLE) || ((tags & GF_SAFE) && (tags & GF_SESSION))) && (tags & GF_PLURAL))
        return true;
    return (tags & (GF_ALLOW | GF_GRANT)) ||
           ((tags & GF_TOOL) && ((tags & GF_SELECT) || ((tags & GF_SAFE) && (tags & GF_PLURAL))));
}
