"""COCO's format for detection and instance segmentation: cocodataset.org/#format-data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import Error
from ..job import FilePath
from .images import Image, Json
from .writer import Writer, read_json, to_json, write_file


def _names_by_label(categories: Mapping[int, str] | Sequence[str]) -> dict[int, str]:
    pairs = categories.items() if isinstance(categories, Mapping) else enumerate(categories, 1)
    names = {int(label): str(name) for label, name in pairs if str(label).isdecimal()}
    if isinstance(categories, str) or len(names) != len(categories) or 0 in names:
        raise Error(
            "invalid_job",
            'categories maps labels from 1 up to names, as in {1: "cup"}, or lists the names',
        )
    return names


def _annotation(entry: Json) -> Json:
    return {
        "category_id": entry["label"],
        "bbox": entry["box"],
        "area": entry["pixels"],
        "segmentation": entry["mask"],
        "iscrowd": 0,
        "object_id": entry["id"],
        "visible": entry["visible"],
    }


class CocoWriter(Writer):
    """Writes folder/annotations.json and folder/images/. Frames need `color` and `annotations`.

    categories: the labels' names, as a mapping, or as a list that starts at label 1.
    """

    def __init__(
        self, folder: FilePath, categories: Mapping[int, str] | Sequence[str] = ()
    ) -> None:
        self._folder = Path(folder).absolute()
        self._index = self._folder / "annotations.json"
        self._given_names = _names_by_label(categories)
        self._names: dict[int, str] | None = None
        self._labels: set[int] = set()
        self._images: list[str] = []  # as JSON, which takes a fraction of the memory
        self._annotations: list[str] = []
        existing = [*self._folder.glob(self._index.name), *self._folder.glob("images/*")]
        super().__init__(self._folder / ".coco-journal", existing)

    def _write_images(self, images: list[Image]) -> list[Json]:
        records = []
        for number, image in enumerate(images, len(self._images)):
            suffix, content = image.color_file()
            file_name = f"images/{number:06}{suffix}"
            write_file(self._folder / file_name, content)
            entry = {"id": number, "file_name": file_name, "frame": len(self)}
            entry |= {key: image.header[key] for key in ("width", "height")}
            entry |= {"view": image.view} if image.view is not None else {}
            seen = [_annotation(each) for each in image.annotations if each["pixels"]]
            records.append({"image": entry, "annotations": seen})
        return records

    def _index_images(self, records: list[Json]) -> None:
        annotations: list[str] = []
        for record in records:
            for annotation in record["annotations"]:
                # From 1, since COCO's evaluation takes the id 0 for "not matched".
                number = len(self._annotations) + len(annotations) + 1
                ids = {"id": number, "image_id": record["image"]["id"]}
                annotations.append(to_json(ids | annotation))
                self._labels.add(annotation["category_id"])
        # Together and last, so that Ctrl-C leaves no image with only some of its annotations.
        self._images += [to_json(record["image"]) for record in records]
        self._annotations += annotations

    def _categories(self) -> list[Json]:
        if self._names is None:
            earlier = read_json(self._index).get("categories", [])
            self._names = {each["id"]: each["name"] for each in earlier} | self._given_names
        return [
            {"id": label, "name": self._names.get(label, str(label)), "supercategory": "object"}
            for label in sorted(self._labels.union(self._names))
        ]

    def _write_index(self) -> None:
        members = {
            "info": to_json({"description": "Rendered by deferd"}),
            "licenses": "[]",
            "categories": to_json(self._categories()),
            "images": "[" + ",\n".join(self._images) + "]",
            "annotations": "[" + ",\n".join(self._annotations) + "]",
        }
        text = ",\n".join(f'"{key}":{value}' for key, value in members.items())
        write_file(self._index, f"{{{text}}}\n".encode())
