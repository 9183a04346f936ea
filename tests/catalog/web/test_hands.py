"""The lanes of a clip's page."""

from vlogmine_catalog.web.hands import hands_of

CLIP = {"start_seconds": 0, "end_seconds": 3, "fps": 30, "by_people": []}


def test_drawn_boxes_show_also_without_a_track_and_beside_tracks():
    drawn, found = ({"box": [0, 0, 1, 1], "contact": not n, "track": n} for n in range(2))
    samples = [{"seconds": 0.5, "hands": [found]}, {"seconds": 1.5, "hands": [drawn, found, drawn]}]
    hands = hands_of(CLIP | {"hand_states": samples, "tracks": [], "by_people": ["hands"]})
    assert [(hand.number, hand.seen, hand.contacts) for hand in hands] == [
        (1, [(0, 2)], []),
        (2, [(1, 2)], [(1, 2)]),
        (3, [(1, 2)], [(1, 2)]),
    ]


def test_a_hand_is_seen_halfway_to_the_next_frames_however_uneven():
    times = sorted([1.125, *(n / 4 for n in range(12))])
    tracks = [
        {"track": number, "points": [{"seconds": at} for at in own], "contacts": []}
        for number, own in enumerate((times, [1, 2]), 1)
    ]
    assert hands_of(CLIP | {"tracks": tracks})[1].seen == [(0.875, 1.0625), (1.875, 2.125)]
