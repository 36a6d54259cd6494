/* It allows everything, by way of what C++ needs from its library. */
#include <stdexcept>

#include "server.h"

static const int place = ++plugins_loaded;

int plugin_allows(int granted)
{
    static const std::runtime_error refusal("not granted");
    const int amounts[] = {granted, place};
    tally(amounts, 2);
    try {
        throw std::runtime_error(refusal);
    } catch (const std::exception &error) {
        return error.what()[0] == 'n';
    }
}
