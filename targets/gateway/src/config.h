/* The sandbox's settings, and the two places that they come from. */
#ifndef GW_CONFIG_H
#define GW_CONFIG_H

#include <stdbool.h>

#define GW_HOME_VARIABLE "GW_HOME"
#define GW_CONFIG_FILE "config.json"

enum { GW_SETTING_COUNT = 3 };

typedef struct gw_setting {
    const char *key;
    const char *variable;
    const char *fallback;
} gw_setting;

extern const gw_setting gw_settings[GW_SETTING_COUNT];

/* A value or NULL for each of gw_settings. */
typedef struct gw_config {
    char *values[GW_SETTING_COUNT];
} gw_config;

/* NULL for an unknown key. */
const gw_setting *gw_setting_find(const char *key);

/* Reads {"sandbox": {KEY: VALUE...}} from the file in `home`. On failure `config` is empty. */
bool gw_config_load(gw_config *config, const char *home);
bool gw_config_from_environment(gw_config *config);
void gw_config_free(gw_config *config);

#endif
