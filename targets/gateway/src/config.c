#include "config.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const gw_setting gw_settings[GW_SETTING_COUNT] = {
    {"backend", "GW_BACKEND", "local"},
    {"image", "GW_IMAGE", "debian"},
    {"volumes", "GW_VOLUMES", "none"},
};

const gw_setting *gw_setting_find(const char *key)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        if (strcmp(gw_settings[i].key, key) == 0)
            return &gw_settings[i];
    return NULL;
}

static bool set_value(gw_config *config, size_t index, const char *value)
{
    if (value == NULL || (config->values[index] = strdup(value)) != NULL)
        return true;
    gw_config_free(config);
    return false;
}

bool gw_config_load(gw_config *config, const char *home)
{
    *config = (gw_config){0};
    char path[PATH_MAX];
    if (home == NULL || snprintf(path, sizeof path, "%s/" GW_CONFIG_FILE, home) >= PATH_MAX)
        return false;

    json_t *document = json_load_file(path, 0, NULL);
    const json_t *section = json_object_get(document, "sandbox");
    bool loaded = json_is_object(document);
    for (size_t i = 0; loaded && i < GW_SETTING_COUNT; i++) {
        const json_t *value = json_object_get(section, gw_settings[i].key);
        loaded = set_value(config, i, json_string_value(value));
    }
    json_decref(document);
    return loaded;
}

bool gw_config_from_environment(gw_config *config)
{
    *config = (gw_config){0};
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        if (!set_value(config, i, getenv(gw_settings[i].variable)))
            return false;
    return true;
}

void gw_config_free(gw_config *config)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        free(config->values[i]);
    *config = (gw_config){0};
}
