# intentd procedure examples/procedures/sign-up.yaml --url http://localhost:8000/
name: Sign up, log in and edit
url: http://localhost:8000/
data:
  email: ann-{{unique}}@example.com
  password: correct horse
preconditions:
  - The home page shows "The club"
steps:
  - action: Click "Sign up"
    expect: The heading is "Join us"
  - action: Fill in the form and click "Create account"
    data: {name: Ann Lee, email: "{{email}}", password: "{{password}}", plan: Pro}
    expect: It says "Your member number is"
    keep: {number: the member number}
  - action: Click "Log in"
    expect: The heading is "Welcome back"
  - action: Fill in the form and click "Log in"
    data: {email: "{{email}}", password: "{{password}}"}
    expect: It says "Signed in as Ann Lee, no. {{number}}"
  - action: Click "Profile"
    expect: The heading is "Profile of Ann Lee (Pro)"
  - action: Type "Ann Park" into the Name field
  - action: Click "Save"
    expect: The heading is "Profile of Ann Park", and not "Ann Lee"
