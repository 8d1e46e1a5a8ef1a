"""From terms and hypotheses to normal forms and facts about them."""
