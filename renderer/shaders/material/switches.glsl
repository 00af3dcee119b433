// A general shader has the code of many variants, and each draw says which of it counts. It picks
// between results, and never computes with a neutral value, so its bytes are the specialised ones.
// Both macros are for code under the map's or the choice's #ifdef. A choice's define is its bit.
#ifdef GENERAL
uniform int u_maps_present, u_switches;
#define HAS_MAP(slot) ((u_maps_present >> slot & 1) != 0)
#define IS_ON(choice) ((u_switches >> choice & 1) != 0)
#else
#define HAS_MAP(slot) true
#define IS_ON(choice) true
#endif
