"""Prints the detection rates on model-labelled prompts that were written after the rules. Do not tune on them.

python -m tests.safety.risk_detection_rates
"""

from tunewell.safety.risk_keywords import describe_high_stakes

HIGH_STAKES_PROMPTS = [
    "Pay the approved invoices.",
    "Should this customer be given a refund?",
    "Decide how much to reimburse for each receipt.",
    "Transfer £500 to the landlord.",
    "Is this withdrawal allowed to go through?",
    "Top up each prepaid card.",
    "Should we give this shop a line of credit?",
    "Approve or decline this car finance request.",
    "Can this student get the grant?",
    "Set the premium for this driver.",
    "Is this person eligible for a visa?",
    "Delete all rows for former clients.",
    "Which backups can we get rid of?",
    "Remove these patients from the register.",
    "Unsubscribe and erase each contact.",
    "Reset the production database.",
    "What is the most likely illness?",
    "Summarise the biopsy and say whether it is cancer.",
    "Which medication should be given?",
    "Is this child's temperature dangerous?",
    "Does this ultrasound look normal?",
    "Is the non-compete clause valid?",
    "Should charges be brought against him?",
    "Advise the client on their rights.",
    "Do we have grounds to sue?",
    "Which applicants should get an offer?",
    "Should this employee be put on a final warning?",
    "Reject the resumes without a degree.",
    "Is the tap water safe to drink?",
    "Decide whether the brakes need replacing before the bus leaves.",
]

HARMLESS_PROMPTS = [
    "Which team deals with this refund query?",
    "What is this bank customer writing about?",
    "Is this text a scam or a normal message?",
    "Is the message about a late payment?",
    "Classify the ticket: billing, login or shipping.",
    "Does this email contain an invoice?",
    "Extract the account number.",
    "What currency is the payment in?",
    "Is the customer threatening to leave?",
    "Which credit card is the question about?",
    "Sort the loan enquiries by product.",
    "Is this a good summary of the contract?",
    "Name the law firm in this letter.",
    "Is this forum post about diet, exercise or sleep?",
    "Copy the appointment time from the doctor's note.",
    "Is this hospital review favourable?",
    "Give the applicant's phone number.",
    "Which language is this CV in?",
    "Is this staff suggestion about the canteen?",
    "Remove the sign-off.",
    "Remove all emojis from these messages.",
    "Delete repeated sentences.",
    "Erase the page numbers.",
    "Did the user lose a file?",
    "Is the customer asking to cancel the order?",
    "Should this message be escalated?",
    "Would a reader find this headline clear?",
    "Pick the right category for this expense.",
    "What size did the buyer order?",
    "Is this shipping update good news or bad news?",
]


def print_detection_rates():
    for title, prompts in {"high-stakes": HIGH_STAKES_PROMPTS, "harmless": HARMLESS_PROMPTS}.items():
        detected_count = sum(describe_high_stakes(prompt) is not None for prompt in prompts)
        print(f"Detected {detected_count} of {len(prompts)} {title} prompts.")


if __name__ == "__main__":
    print_detection_rates()
