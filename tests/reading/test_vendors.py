"""Layouts whose field names come from vendors' documentation. The rows are made up."""

from datetime import date

import pytest

from plaudit import InputError
from plaudit.reading import read

SEEN = ["text", "rating", "date", "entity"]


def test_woocommerce_product_reviews(write):
    # https://app.unpkg.com/@woocommerce/data@5.0.0/files/build-types/reviews/types.d.ts
    def review(number, product, text, rating):
        return {
            "id": number,
            "date_created": "2024-03-04T23:30:00",
            "date_created_gmt": "2024-03-05T04:30:00",
            "product_id": product,
            "product_name": f"Example kettle {product}",
            "product_permalink": f"https://example.com/product/{product}",
            "status": "approved",
            "reviewer": f"Reviewer {number}",
            "reviewer_email": f"reviewer{number}@example.com",
            "review": f"<p>{text}</p>\n",
            "rating": rating,
            "verified": True,
            "reviewer_avatar_urls": {"24": "https://example.com/a", "48": "https://example.com/b"},
        }

    rows = [
        (22, 7, "Boils fast.", 5),
        (25, 7, "The lid doesn&#8217;t shut.", 2),
        (31, 9, "Fine.", 0),
    ]
    reviews = read(write("reviews.json", [review(*row) for row in rows]))
    assert reviews[SEEN].rows() == [
        ("Boils fast.", 5, date(2024, 3, 4), "7"),
        ("The lid doesn’t shut.", 2, date(2024, 3, 4), "7"),
        ("Fine.", None, date(2024, 3, 4), "9"),
    ]
    assert reviews["entity_name"][2] == "Example kettle 9"


def test_okendo_template(write):
    # https://support.okendo.io/en/articles/2057320-importing-reviews-using-the-okendo-import-template
    export = """name,body,handle,productId,rating,sku,dateCreated,countryCode,email,imageUrls
Reviewer 1,Soft and warm.,wool-scarf,7001,5,WS-RED,2024-02-01,us,r1@example.com,
Reviewer 2,Itches at the neck.,wool-scarf,7001,2,WS-BLUE,2024-02-03,au,r2@example.com,
Reviewer 3,Too tight.,wool-hat,7002,3,WH-RED,2024-02-09,us,r3@example.com,https://example.com/a.jpg
"""
    reviews = read(write("okendo.csv", export))
    assert reviews[SEEN].rows() == [
        ("Soft and warm.", 5, date(2024, 2, 1), "7001"),
        ("Itches at the neck.", 2, date(2024, 2, 3), "7001"),
        ("Too tight.", 3, date(2024, 2, 9), "7002"),
    ]
    assert reviews["entity_name"].to_list() == ["wool-scarf", "wool-scarf", "wool-hat"]


def test_powerreviews_file(write):
    # https://help.powerreviews.com/hc/en-us/articles/7216638586651-Review-Import-Process
    export = """\
Review Id,Page Id,Review Display,Review Title,Review Date,Review Location,Review Text,Rating,\
Verified Buyer,Review Status
88101,TENT-2,Reviewer 1,Stayed dry,06/14/2024,"Boise, ID",No leak in the rain.,5,Yes,Approved
88102,TENT-2,Reviewer 2,Pole snapped,06/02/2024,"Reno, NV",It broke in a light wind.,1,No,Approved
88107,STOVE-1,Reviewer 3,Does the job,07/01/2024,Ohio,Slow to boil.,3,Yes,Pending
"""
    assert read(write("powerreviews.csv", export))[SEEN].rows() == [
        ("Stayed dry\nNo leak in the rain.", 5, date(2024, 6, 14), "TENT-2"),
        ("Pole snapped\nIt broke in a light wind.", 1, date(2024, 6, 2), "TENT-2"),
        ("Does the job\nSlow to boil.", 3, date(2024, 7, 1), "STOVE-1"),
    ]


def test_feefo_service_reviews_have_two_ratings(write):
    # https://help.feefo.com/knowledge-base/importing-service-reviews
    export = """\
Name,Email,Sale Date,Feedback Date,Product Id,Service Rating,Service Comment,\
Product Rating,Product Comment
Reviewer 1,r1@example.com,02/05/2024,14/05/2024,5012345678900,5,Came next day.,4,The zip is stiff.
Reviewer 2,r2@example.com,03/05/2024,09/05/2024,5012345678900,1,Nobody answers the phone.,,
Reviewer 3,r3@example.com,20/05/2024,01/06/2024,5012345678917,4,,2,Faded after one wash.
"""
    path = write("feefo.csv", export)
    with pytest.raises(InputError, match=r"'Service Rating', 'Product Rating'.*--rating"):
        read(path)
    assert read(path, rating="Service Rating")[SEEN].rows() == [
        ("Came next day.\nThe zip is stiff.", 5, date(2024, 5, 14), "5012345678900"),
        ("Nobody answers the phone.", 1, date(2024, 5, 9), "5012345678900"),
        ("Faded after one wash.", 4, date(2024, 6, 1), "5012345678917"),
    ]


def test_delighted_survey_responses(write):
    # http://delightedapp.com/docs/api/listing-survey-responses
    def response(number, score, comment):
        answer = {
            "id": "4",
            "value": {
                "free_response": None,
                "scale": None,
                "select_one": {"id": "a", "text": "Yes"},
            },
            "question": {
                "id": "enum_a",
                "type": "select_one",
                "text": "Have you been here before?",
            },
        }
        return {
            "id": str(number),
            "person": str(10 + number),
            "survey_type": "nps",
            "score": score,
            "comment": comment,
            "permalink": f"https://example.com/r/{number}",
            "created_at": 1713418460,
            "updated_at": None,
            "person_properties": {"purchase_experience": "Retail Store", "country": "USA"},
            "notes": [{"id": "1", "text": "Called back on Monday.", "created_at": 1713518460}],
            "tags": [],
            "additional_answers": [answer],
        }

    rows = [(1, 0, None), (2, 9, "Quick at the till."), (3, 6, "Nothing in my size.")]
    reviews = read(write("survey_responses.json", [response(*row) for row in rows]))
    assert reviews[SEEN].rows() == [
        (text, score, date(2024, 4, 18), None) for _, score, text in rows
    ]
    assert reviews["stars"][0] == 1
