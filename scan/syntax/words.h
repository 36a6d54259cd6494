/* The labels that the words of a name suggest. They seed the analysis; flow decides. */
#ifndef GF_WORDS_H
#define GF_WORDS_H

#include "base/text.h"
#include "scan/scan.h"

typedef uint64_t gf_labels;

#define GF_LABEL(bit) (UINT64_C(1) << (bit))

/* What the name stands for. Only its head counts: `user_id` is a session, `user_count` is not. */
#define GF_SESSION GF_LABEL(0) /* who is calling */
#define GF_SECRET GF_LABEL(1)  /* a credential */
#define GF_SCOPE GF_LABEL(2)   /* a profile or tenant */
#define GF_REQUEST GF_LABEL(3) /* what carries a call */
#define GF_SERVER GF_LABEL(4)  /* an object that outlives requests */
#define GF_TOOL GF_LABEL(5)    /* what a grant names */
#define GF_PROGRAM GF_LABEL(6) /* a command or a script */

/* What any of its words says. */
#define GF_ALLOW GF_LABEL(7)       /* allowed, permitted */
#define GF_RIGHTS GF_LABEL(8)      /* allowlist, permissions */
#define GF_SELECT GF_LABEL(9)      /* enabled, only */
#define GF_DENY GF_LABEL(10)       /* disabled, blocklist */
#define GF_REFUSAL GF_LABEL(11)    /* denied, forbidden */
#define GF_AUTH GF_LABEL(12)       /* the subject of a permission check */
#define GF_VERIFY GF_LABEL(13)     /* check, require */
#define GF_ASK GF_LABEL(14)        /* is, has, can */
#define GF_DEMAND GF_LABEL(15)     /* required: what is asked for, not what is held */
#define GF_WIDE GF_LABEL(16)       /* all, every */
#define GF_DEFAULT GF_LABEL(17)    /* default, fallback */
#define GF_CURRENT GF_LABEL(18)    /* current, last */
#define GF_COUNTED GF_LABEL(19)    /* count, size */
#define GF_STARTUP GF_LABEL(20)    /* main, setup */
#define GF_HANDLER GF_LABEL(21)    /* handle, on */
#define GF_DISPATCH GF_LABEL(22)   /* call, invoke */
#define GF_LISTING GF_LABEL(23)    /* list, describe */
#define GF_CACHE GF_LABEL(24)      /* cache, memo */
#define GF_PARTIAL GF_LABEL(25)    /* prefix, keyword: meant to match in part */
#define GF_NOISE GF_LABEL(26)      /* logs, locks and clocks */
#define GF_ERROR GF_LABEL(27)      /* error, failed */
#define GF_SUCCESS GF_LABEL(28)    /* ok, success */
#define GF_CONFIG GF_LABEL(29)     /* the operator's settings */
#define GF_ENTER GF_LABEL(30)      /* set, push */
#define GF_LEAVE GF_LABEL(31)      /* reset, restore */
#define GF_LOCATION GF_LABEL(32)   /* path, folder */
#define GF_LOAD GF_LABEL(33)       /* load, fetch */
#define GF_OVERRIDE GF_LABEL(34)   /* bypass, elevate */
#define GF_TASTE GF_LABEL(35)      /* tags, columns: what someone asks to see, not what they may */
#define GF_POOL GF_LABEL(36)       /* of threads */
#define GF_TERMINAL GF_LABEL(37)   /* cli: one person's own process */
#define GF_ASIDE GF_LABEL(38)      /* examples, scripts: code that is not served */
#define GF_PLUMBING GF_LABEL(39)   /* `db_session`: sounds like a caller, and is none */
#define GF_DETAIL GF_LABEL(40)     /* id, name: leaves the head to the word before */
#define GF_LINKING GF_LABEL(41)    /* for, by: the head comes before */
#define GF_NARROWING GF_LABEL(50)  /* filter, where */
#define GF_AGENT_TOOL GF_LABEL(51) /* tool, in that very word */
#define GF_SHARED_STORE GF_LABEL(52) /* redis */

#define GF_ABILITY GF_LABEL(53)  /* tool, skill, command: what an agent can be given */
#define GF_TESTING GF_LABEL(54)  /* test, mock */
#define GF_CLIENT GF_LABEL(55)   /* as a C type, a connection that is served */
#define GF_PERMITS GF_LABEL(56)  /* can, verify, confirm: its yes lets someone go on */
#define GF_STANDING GF_LABEL(57) /* role, schema: what someone acts as */
#define GF_GETS GF_LABEL(58)     /* get, find */
#define GF_PUTS GF_LABEL(59)     /* put, insert */

#define GF_SCREEN GF_LABEL(62) /* frontend, desktop: as JavaScript, it runs for one person */
#define GF_KEY GF_LABEL(61)    /* as something that has fields, an API key */

/* What its words say together. */
#define GF_GATE                                                                                    \
    GF_LABEL(60) /* it ends in what is checked: `ensure_auth`, not `ensure_auth_store` */
#define GF_GRANT GF_LABEL(42)     /* allowed_users, acl, enabled_tools */
#define GF_CHECK GF_LABEL(43)     /* is_allowed, require_admin */
#define GF_PLURAL GF_LABEL(44)    /* it names many */
#define GF_CAPITALS GF_LABEL(45)  /* spelled as a constant */
#define GF_OF_TOOLS GF_LABEL(46)  /* a tool is mentioned, at the head or not */
#define GF_OF_CALLER GF_LABEL(47) /* so is a caller */
#define GF_ONE_WORD GF_LABEL(48)
#define GF_RUNS_FIRST                                                                              \
    GF_LABEL(49) /* its first word is a GF_DISPATCH: `call_tool`, not `tool_call` */

/* Whatever differs from one caller to the next. */
#define GF_CALLER (GF_SESSION | GF_SECRET | GF_SCOPE)

typedef struct gf_words gf_words;

/* The built-in words and the user's. */
gf_words *gf_words_new(const gf_scan_options *options);
void gf_words_free(gf_words *words);
/* Splits at punctuation and changes of case, and looks up each word and each run of words. */
gf_labels gf_words_label(const gf_words *words, gf_bytes identifier);

#endif
