import shutil

from tests.catalog.review.desks import Person, client_of, workspace_at
from tests.command_line import report
from tests.rooms import SCENES
from vlogmine_catalog.selection import Selection


def test_train_learns_from_the_answers_that_stand(rooms, tmp_path):
    workspace = shutil.copytree(rooms[1], tmp_path / "work")
    with workspace_at(workspace) as place, client_of(place) as client:
        ann, taught = Person(client, "ann", "scene"), 0
        for number, record in enumerate(place.catalog.page(Selection(fate="all"), 0, 100)):
            undo = ann.answer(record["clip_id"], SCENES[number % len(SCENES)])
            if number == 0:
                ann.post("undo", undo)
            else:
                taught += record["split"] == "train"
    [version] = report("train", "--head", "scene", "--workspace", workspace)["versions"]
    assert (version["training_data"]["items"], taught) == (11, 11)
    assert version["champion"]
