/* What the words of an identifier suggest. Rules combine this with flow and never use it alone. */
#ifndef GF_WORDS_H
#define GF_WORDS_H

#include "base/text.h"
#include "scan/scan.h"

typedef uint64_t gf_tags;

#define GF_TAG(bit) (UINT64_C(1) << (bit))
#define GF_ALLOW GF_TAG(0)      /* allowed, permitted */
#define GF_GRANT GF_TAG(1)      /* allowlist, permissions */
#define GF_SELECT GF_TAG(2)     /* enabled, only: a grant when said of tools */
#define GF_TOOL GF_TAG(3)       /* what a grant names */
#define GF_DENY GF_TAG(4)       /* blocked, forbidden */
#define GF_SESSION GF_TAG(5)    /* who is calling */
#define GF_REQUEST GF_TAG(6)    /* what carries a call */
#define GF_SECRET GF_TAG(7)     /* token, password */
#define GF_SCOPE GF_TAG(8)      /* profile, tenant */
#define GF_CURRENT GF_TAG(9)    /* current, active, last */
#define GF_AUTH GF_TAG(10)      /* the subject of a permission check */
#define GF_VERIFY GF_TAG(11)    /* check, require */
#define GF_ASK GF_TAG(12)       /* is, has, can */
#define GF_WIDE GF_TAG(13)      /* all, every */
#define GF_COUNTED GF_TAG(14)   /* count, len */
#define GF_STARTUP GF_TAG(15)   /* main, setup */
#define GF_HANDLER GF_TAG(16)   /* handle, serve */
#define GF_DISPATCH GF_TAG(17)  /* call, invoke */
#define GF_LISTING GF_TAG(18)   /* list, describe */
#define GF_CACHE GF_TAG(19)     /* cache, memo */
#define GF_PATTERN GF_TAG(20)   /* prefix, glob: meant to match in part */
#define GF_NOISE GF_TAG(21)     /* logs, locks and clocks */
#define GF_ERROR GF_TAG(22)     /* error, failed */
#define GF_CONFIG GF_TAG(23)    /* config, settings */
#define GF_RESTORE GF_TAG(24)   /* reset, restore */
#define GF_ENTER GF_TAG(25)     /* set, push */
#define GF_SAVED GF_TAG(26)     /* previous, saved */
#define GF_SERVER GF_TAG(27)    /* an object that outlives requests */
#define GF_LOCATION GF_TAG(28)  /* path, url */
#define GF_LOAD GF_TAG(29)      /* load, fetch */
#define GF_CONTEXT GF_TAG(30)   /* context, ctx */
#define GF_LABEL GF_TAG(31)     /* name, id */
#define GF_OVERRIDE GF_TAG(32)  /* override, bypass */
#define GF_SAFE GF_TAG(33)      /* safe, valid, ok */
#define GF_PLURAL GF_TAG(34)    /* the last word names many */
#define GF_CAPITALS GF_TAG(35)  /* spelled as a constant */
#define GF_PROMPT GF_TAG(36)    /* asks a person */
#define GF_FALLIBLE GF_TAG(37)  /* load, open: NULL is an error, not an absence */
#define GF_REWRITE GF_TAG(38)   /* normalise, alias */
#define GF_POOL GF_TAG(39)      /* pool, executor */
#define GF_DEFAULT GF_TAG(40)   /* default, fallback */
#define GF_DEMAND GF_TAG(41)    /* required, missing: what is asked for, not what is held */
#define GF_STORE GF_TAG(42)     /* put, insert */
#define GF_VACANT GF_TAG(43)    /* empty */
#define GF_NARROW GF_TAG(44)    /* filter, where */
#define GF_REACHABLE GF_TAG(45) /* readable, accessible: a grant when said of many */
#define GF_ADMITTED GF_TAG(46)  /* authenticated, logged in */
#define GF_DISPLAY GF_TAG(47)   /* render, banner: only shown to a person */
#define GF_LASTING GF_TAG(48)   /* permanent: meant to outlive a session */
#define GF_TERMINAL GF_TAG(49)  /* cli, repl: one person's own process */
#define GF_WITHHELD GF_TAG(50)  /* hidden, disabled: left out, but not refused */
#define GF_SHARING GF_TAG(51)   /* multitenant: one process serves several profiles */
#define GF_TASTE GF_TAG(52)     /* interests, tags: what someone asks to see, not what they may */

/* Whatever differs from one caller to the next. */
#define GF_CALLER (GF_SESSION | GF_SECRET | GF_SCOPE)

typedef struct gf_words gf_words;

/* The built-in words and the user's. */
gf_words *gf_words_new(const gf_scan_options *options);
void gf_words_free(gf_words *words);
/* Splits at punctuation and changes of case, and looks up each word and each run of words. */
gf_tags gf_words_tag(const gf_words *words, gf_bytes identifier);

/* "allowed_users", "acl" and "enabled_tools" name grants; "disabled_tools" does not. */
bool gf_tags_name_grant(gf_tags tags);

#endif
