// Every light on one point: the same code for the G-buffer and for blended surfaces.
// The loops test at their end because llvmpipe runs a body once more after a test at its start.
#include "lighting/ambient.glsl"
#include "lighting/light_table.glsl"
#include "lighting/shadow.glsl"

#ifdef LOCAL_LIGHT_WORDS
shared uint tile_lights[LOCAL_LIGHT_WORDS]; // a bit for each local light: see lighting.comp
#endif

// `hidden` sums the irradiance that shadows keep from the point, for a shadow catcher.
void add_key_light(inout Reflection sum, inout vec3 hidden, Shading s, KeyLight key, int traits,
                   float relief_shadow)
{
    vec3 to_light;
    vec3 irradiance = light_arriving(key.light, traits, s.position, to_light);
    float visible = 1.0 - relief_shadow;
    Shading lit_side = s;
#if defined(DIFFUSE_TRANSMISSION) || defined(TRANSMISSION)
    lit_side.normal = faceforward(s.normal, -to_light, s.normal);
#endif
    if ((traits & (FLAT_SHADOW | CUBE_SHADOW)) != 0)
        visible *= shadow_visibility(key, traits, lit_side);
    reflect_light(sum, s, to_light, irradiance * visible);
    hidden += irradiance * max(dot(s.normal, to_light), 0.0) * (1.0 - visible);
}

Reflection direct_reflection(Shading s, vec2 pixel, vec4 relief_shadows, out vec3 hidden)
{
    Reflection sum = Reflection(vec3(0.0), vec3(0.0));
    hidden = vec3(0.0);
#ifdef KEY_LIGHT_0
    KeyLight first = first_key_light();
    add_key_light(sum, hidden, s, first, KEY_LIGHT_0, relief_shadows.x);
#endif
#ifdef KEY_LIGHT_1
    KeyLight second = lights.keys[1];
    second.light = light_from_columns(key1());
    add_key_light(sum, hidden, s, second, KEY_LIGHT_1, relief_shadows.y);
#endif
#ifdef KEY_LIGHT_2
    add_key_light(sum, hidden, s, lights.keys[2], KEY_LIGHT_2, relief_shadows.z);
#endif
#ifdef KEY_LIGHT_3
    add_key_light(sum, hidden, s, lights.keys[3], KEY_LIGHT_3, relief_shadows.w);
#endif
#ifdef MORE_KEY_LIGHTS
    int key = 4;
    do {
        add_key_light(sum, hidden, s, lights.keys[key], MORE_KEY_LIGHTS, 0.0);
    } while (++key < lights.key_count);
#endif
#ifdef UNBOUNDED_LIGHTS
    int index = 0;
    do {
        add_light(sum, s, table_light(index), UNBOUNDED_LIGHTS, 1.0);
    } while (++index < lights.unbounded_count);
#endif
#if defined(TILED_LIGHTS) && defined(LOCAL_LIGHT_WORDS)
    for (int word = 0; word < LOCAL_LIGHT_WORDS; word++)
        for (uint bits = tile_lights[word]; bits != 0u; bits &= bits - 1u)
            add_light(sum, s, table_light(lights.unbounded_count + 32 * word + findLSB(bits)),
                      TILED_LIGHTS, 1.0);
#elif defined(TILED_LIGHTS)
    ivec2 list = tile_list(pixel);
    float share = list.x < list.y ? 1.0 : 0.0;
    do {
#ifdef LIGHTS_IN_PAIRS // a CPU works on one while it waits for the other
        ivec2 entries = ivec2(tile_entry(list.x), tile_entry(min(list.x + 1, list.y)));
        Light one = table_light(entries.x), other = table_light(entries.y);
        add_light(sum, s, one, TILED_LIGHTS, share);
        add_light(sum, s, other, TILED_LIGHTS, float(++list.x < list.y));
#else
        add_light(sum, s, table_light(tile_entry(list.x)), TILED_LIGHTS, share);
#endif
    } while (++list.x < list.y);
#endif
    return sum;
}
