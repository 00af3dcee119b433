"""Shadow maps, the shadow catcher and SSAO."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from image_files import png
from stage import MATTE, ball, crossing, floor, from_above, job, lamp, middle, sun, wall

CUBE = {"shape": "box", "position": [0, 0.5, 0], "material": MATTE}


def spot(position, intensity, **fields):
    return {
        **lamp(position, intensity),
        "type": "spot",
        "direction": [-x for x in position],
        **fields,
    }


def visibility(render, objects, light, camera, size=(400, 400), files=None):
    """The share of the light that each pixel keeps when it casts shadows."""
    shadowed, plain = (
        render(
            job(objects, ["radiance"], camera, size, lights=[{**light, "shadows": shadows}]), files
        )
        for shadows in (True, False)
    )
    lit = plain["radiance"][..., 0]
    return np.where(
        lit > 0.05 * lit.max(), shadowed["radiance"][..., 0] / np.maximum(lit, 1e-30), np.nan
    )


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize(
    "kind, edge", [("sun", 1.5), ("far lamp", 1.75), ("spot", 1.75), ("near lamp", 1.5)]
)
def test_a_shadow_starts_at_the_foot_and_ends_where_the_rays_say(render, kind, edge, scale):
    light = {
        "sun": sun([1, -1, 0]),
        "far lamp": lamp([-4.5 * scale, 5 * scale, 0], scale**2),
        "spot": spot([-4.5 * scale, 5 * scale, 0], scale**2, outer_angle=30),
        "near lamp": lamp([0.2 * scale, 1.3 * scale, 0], scale**2),
    }[kind]
    objects = [
        floor(500 * scale, material=MATTE),
        {**CUBE, "position": [0, 0.5 * scale, 0], "scale": scale},
    ]
    if kind == "near lamp":  # the cube's top would outshine the floor
        objects[1]["material"] = {"color": [0, 0, 0], "metallic": 1, "roughness": 1}
    row = visibility(render, objects, light, from_above(5 * scale, 4 * scale))[200]  # 100 px a unit
    assert row[250:320].max() < 0.01
    assert (250 + crossing(row[250:], 0.5)) / 100 - 2 == pytest.approx(edge, abs=0.025)


@pytest.mark.parametrize(
    "axis", [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1], [1, 1, 1]]
)
def test_a_point_light_casts_in_every_direction(render, axis):
    axis = np.array(axis) / np.linalg.norm(axis)
    objects = [
        ball(axis, 0.2),
        ball(-axis, 0.2),
        ball(axis * 6, 6, material=MATTE, segments=128),
        floor(99, -20),
    ]
    camera = {"position": (axis * 2).tolist(), "look_at": (axis * 3).tolist(), "ortho_height": 2}
    share = visibility(render, objects, lamp([0, 0, 0], 9), camera, (200, 200))
    assert np.sqrt(np.sum(share < 0.5) / np.pi) / 100 == pytest.approx(0.303, abs=0.012)


@given(
    elevation=st.floats(0.08, 1.57),
    turn=st.floats(0, 6.28),
    kind=st.sampled_from(["sun", "lamp", "spot"]),
    shape=st.sampled_from(["sphere", "box", "plane"]),
)
def test_a_convex_shape_has_no_acne(render, elevation, turn, kind, shape):
    to_light = np.array(
        [np.cos(elevation) * np.sin(turn), np.sin(elevation), np.cos(elevation) * np.cos(turn)]
    )
    light = {"sun": sun(-to_light), "lamp": lamp(to_light, 1), "spot": spot(to_light * 3, 9)}[kind]
    objects = [{"shape": shape, "segments": 128, "material": MATTE}]
    share = visibility(
        render, objects, light, {"position": (to_light * 2 + [0, 1, 0]).tolist()}, (96, 96)
    )
    assert np.nanmin(share) > 0.97


def test_a_shadows_edge_is_filtered(render):
    camera = {"position": [1.5, 3, 0], "look_at": [1.5, 0, 0], "ortho_height": 0.02}
    objects = [floor(material=MATTE), CUBE, ball([0, 0.5, -9]), ball([0, 0.5, 9])]
    row = visibility(render, objects, lamp([-4.5, 6, 0], 99), camera, (1200, 100))[50]
    assert row[0] < 0.01 and row[-1] > 0.99 and np.abs(np.diff(row)).max() < 0.1


def test_a_close_view_of_a_large_scene_gets_a_sharp_shadow(render):
    objects = [floor(900, material=MATTE), CUBE, ball([-300, 1, -300]), ball([300, 1, 300])]
    row = visibility(render, objects, sun([1, -1, 0]), from_above(5, 4))[200]
    assert (250 + crossing(row[250:], 0.5)) / 100 - 2 == pytest.approx(1.5, abs=0.025)


@pytest.mark.parametrize("mode", ["mask", "blend"])
def test_a_cut_out_casts_its_shape_from_out_of_view(render, mode):
    files = {"half.png": png(np.array([[[255] * 4] * 32 + [[255, 255, 255, 0]] * 32], np.uint8))}
    leaf = floor(2, 3, material={"color_map": "half.png", "alpha_mode": mode})
    share = visibility(
        render, [floor(material=MATTE), leaf], sun([0, -1, 0]), from_above(1, 4), files=files
    )
    assert share[110:290, 110:195].max() < 0.01 and share[:, 205:].min() > 0.99


def test_maps_are_drawn_again_only_when_lights_or_objects_move(render):
    def maps_drawn(camera, cube_x=0.0, sun_x=1.0):
        objects = [floor(), {**CUBE, "position": [cube_x, 0.5, 0]}]
        scene = job(
            objects, ["color"], camera, (32, 32), lights=[sun([sun_x, -1.01, 0], shadows=True)]
        )
        return render(scene).done["stats"]["shadow_maps_drawn"]

    maps_drawn({"position": [4, 4, 4]})
    assert maps_drawn({"position": [-4, 5, 4]}) == 0
    assert maps_drawn({}, cube_x=0.1) == maps_drawn({}, cube_x=0.1, sun_x=2) == 1


def test_many_shadowed_lights_all_cast_and_one_more_is_refused(render, refusal):
    ring = [
        lamp([1.5 * np.sin(a), 1.4, 1.5 * np.cos(a)], 1, shadows=True) for a in np.arange(33) / 5.1
    ]
    ring[::3] = [sun([np.sin(a), -1, np.cos(a)], 0.2, shadows=True) for a in range(11)]

    def lit(lights):
        return job(
            [floor(material=MATTE), CUBE], ["radiance"], from_above(5, 6), (64, 64), lights=lights
        )

    groups = sum(render(lit(ring[i:32:8]))["radiance"] for i in range(8))
    assert np.abs(render(lit(ring[:32]))["radiance"] - groups).max() < 0.03 * groups.max()
    assert refusal(lit(ring)).code == "limit"


@pytest.mark.parametrize("ambient, alpha", [(0, 255), (1, 128)])
def test_a_catcher_shows_only_the_light_that_it_loses(render, ambient, alpha):
    objects = [floor(shadow_catcher=True), CUBE]
    lights = [sun([1, -1, 0], np.pi * 2**0.5, shadows=True)]
    color = render(
        job(objects, ["color"], from_above(5, 4), (400, 400), lights=lights, ambient=[ambient] * 3)
    )["color"]
    assert color[200, 300].tolist() == pytest.approx([0, 0, 0, alpha], abs=4)
    assert not color[:, :145, 3].any() and color[200, 200, 3] == 255


ROOM = [floor(4, material=MATTE), wall(2, 4, y=2, material=MATTE)]
INTO_THE_CORNER = {"position": [0, 2, 1], "look_at": [0, 0, -2]}


@pytest.mark.parametrize("layout", ["octahedral64", "spherical64"])
@pytest.mark.parametrize("blur", [True, False])
@given(
    azimuth=st.floats(0, 360), elevation=st.floats(1, 90), radius=st.sampled_from([0.01, 0.3, 5])
)
def test_a_lone_wall_is_unoccluded_at_any_angle(render, layout, blur, azimuth, elevation, radius):
    camera = {"orbit": {"azimuth": azimuth, "elevation": elevation, "distance": 2}}
    settings = {"ssao": {"blur": blur, "radius": radius, "samples": 32}, "gbuffer": layout}
    result = render(job([floor()], ["ssao", "id"], camera, (96, 72), settings))
    assert result["ssao"][result["id"] > 0].min() > 0.98


def test_a_corner_is_half_hidden_and_the_effect_ends_at_the_radius(render):
    result = render(
        job(ROOM, ["ssao", "position"], INTO_THE_CORNER, settings={"ssao": {"radius": 0.4}})
    )
    ssao, (_, y, z) = result["ssao"][:, 200:440], result["position"][:, 320].T
    from_corner = y + z + 2
    assert ssao[np.argmin(from_corner)].mean() == pytest.approx(0.55, abs=0.1)
    assert ssao[from_corner > 0.45].min() == 1
    # The corner is the same all along a row, so whatever varies there is pattern.
    assert np.abs(np.diff(ssao, axis=1)).max() < 0.02


def test_ssao_darkens_ambient_light_only(render):
    def lit(ssao, **light):
        return render(
            job(ROOM, ["radiance", "ssao"], INTO_THE_CORNER, (160, 120), {"ssao": ssao}, **light)
        )

    lights = [sun([0, -1, -1])]
    assert np.allclose(
        lit(True, lights=lights)["radiance"], lit(False, lights=lights)["radiance"], rtol=1e-5
    )
    on, off = lit(True, ambient=[1, 1, 1]), lit(False, ambient=[1, 1, 1])
    assert middle(on["ssao"]) < 0.8
    assert np.allclose(on["radiance"], off["radiance"] * on["ssao"][..., None], atol=1e-4)


def test_the_default_radius_follows_the_scene_and_not_its_floor(render):
    def occlusion(scale, floor_side):
        objects = [
            floor(floor_side * scale),
            {"shape": "box", "scale": scale, "position": [0, scale / 2, 0]},
        ]
        camera = {"position": [2 * scale, 2 * scale, 2 * scale], "look_at": [0, 0, 0]}
        return render(job(objects, ["ssao"], camera, (160, 120), {"ssao": True}))["ssao"]

    reference = occlusion(1, 20)
    assert reference.min() < 0.8
    assert np.abs(occlusion(0.001, 20) - reference).mean() < 1e-3
    assert np.abs(occlusion(1000, 2000) - reference).mean() < 1e-3


def test_something_far_in_front_casts_no_halo(render):
    result = render(
        job([wall(9), ball([0, 0, -2])], ["ssao", "id"], settings={"ssao": {"radius": 0.5}})
    )
    assert result["ssao"][result["id"] == 1].min() == 1


@pytest.mark.parametrize("far_away", [wall(50, 100), ball([0, 1, -45], 2)])
def test_a_small_object_keeps_its_shadow_beside_large_distant_ones(render, far_away):
    near = [floor(100, material=MATTE), {**CUBE, "scale": 0.1, "position": [0, 0.05, 0]}]
    camera = {"position": [0, 0.15, 0.4], "look_at": [0, 0.05, 0]}
    alone, beside = (
        visibility(render, objects, sun([1, -1, 0]), camera)[200:]
        for objects in (near, near + [far_away])
    )
    assert np.sum(alone < 0.5) > 1000
    assert np.sum(np.abs(alone - beside) > 0.5) < 0.02 * np.sum(alone < 0.5)


def test_no_sun_gets_into_a_closed_room(render):
    room = {"shape": "box", "scale": [6, 3, 6], "material": {"double_sided": True}}
    scene = job(
        [room, ball([0, -1, -2], 0.2)], ["radiance"], lights=[sun([0.3, -1, -0.4], shadows=True)]
    )
    assert np.mean(render(scene)["radiance"] > 0.01) < 0.002


def test_the_default_samples_smooth_a_shadows_edge_and_leave_no_specks(render):
    objects = [floor(shadow_catcher=True), ball([0, 0.5, 0], material=MATTE)]
    camera = {"position": [1, 2, 4], "look_at": [0, 0.5, 0]}
    shadowed, plain = (
        render(
            job(
                objects,
                ["color", "id"],
                camera,
                (128, 96),
                {"samples": 4},
                lights=[sun([1, -1, 0], shadows=on)],
            )
        )
        for on in (True, False)
    )
    whole_ball = plain["color"][..., 3] == 255
    assert np.abs(shadowed["color"].astype(int) - plain["color"])[whole_ball].max() < 10
    alpha = shadowed["color"][plain["color"][..., 3] == 0][:, 3]
    assert np.sum((alpha > 0) & (alpha < 255)) > 25
    assert "shadow_catcher" in plain.warnings[0] and not shadowed.warnings


def test_a_catchers_own_colours_do_not_matter(render):
    def alpha(**material):
        objects = [floor(shadow_catcher=True, material=material), CUBE]
        scene = job(
            objects,
            ["color"],
            from_above(5, 4),
            (40, 40),
            lights=[sun([1, -1, 0], shadows=True)],
            ambient=[1] * 3,
        )
        return render(scene, {"dark.png": png(np.full((2, 2), 40, np.uint8))})["color"][20, 30, 3]

    assert 0 < alpha() == alpha(color_map="dark.png", color="#ff0000", metallic=1)


@pytest.mark.parametrize("light", [sun([1, -1, 0]), lamp([-2, 3, 0], 20)])
@pytest.mark.parametrize("mode", ["opaque", "blend"])
def test_shading_once_gives_the_shadows_of_sixteen_samples(render, light, mode):
    ground = floor(material={"color": [0.5, 0.5, 0.5, 0.99], "roughness": 1, "alpha_mode": mode})
    objects = [ground, {"shape": "torus", "position": [0, 1, 0], "rotation": [30, 0, 20]}]
    camera = {"position": [1, 4, 3], "look_at": [0.5, 0, 0]}
    errors, light = {}, {**light, "shadows": True}
    for samples in 16, 4, 1:
        scene = job(objects, ["radiance"], camera, (96, 72), {"samples": samples}, lights=[light])
        radiance = render(scene)["radiance"][:, 42:]  # the torus is further left
        errors[samples] = radiance if samples == 16 else np.mean((radiance - errors[16]) ** 2)
    assert errors[4] < errors[1] / 4
