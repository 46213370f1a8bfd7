/* The properties that the promises rest on. Private to this folder. */
#pragma once

struct fixed_property {
    const char *name;
    const char *value; /* set on every handle; null if the server sets it handle by handle */
    const char *why;
};

/* Ends at a null name. */
extern const struct fixed_property fixed_properties[];
