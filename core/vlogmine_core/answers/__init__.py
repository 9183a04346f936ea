"""What people are asked, what they answer, and what their answers add up to."""
