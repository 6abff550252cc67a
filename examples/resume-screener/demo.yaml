# These are scripted replies, not a model's work. They were written in advance for the sample
# resumes, to show the harness at no cost: pitwall run screen --model script/demo.yaml
# The first entry whose `when` texts are all in the request answers, with one reply for each turn.

# THE JOB reply reads each candidate's name and address. Its requests hold the resume too, so its entries come early.
- when: [Find who wrote this application, ada.okafor@example.com]
  replies:
    - json:
        name: { quote: Ada Okafor, value: Ada Okafor }
        email: { quote: ada.okafor@example.com, value: ada.okafor@example.com }
- when: [Find who wrote this application, andres.pena@example.com]
  replies:
    - json:
        name: { quote: Andrés Peña, value: Andrés Peña }
        email: { quote: andres.pena@example.com, value: andres.pena@example.com }
- when: [Find who wrote this application, casey.morgan@example.com]
  replies:
    - json:
        name: { quote: Casey Morgan, value: Casey Morgan }
        email: { quote: casey.morgan@example.com, value: casey.morgan@example.com }
- when: [Find who wrote this application, connor.whitfield@example.com]
  replies:
    - json:
        name: { quote: Connor Whitfield, value: Connor Whitfield }
        email: { quote: connor.whitfield@example.com, value: connor.whitfield@example.com }
- when: [Find who wrote this application, greg.halloran@example.com]
  replies:
    - json:
        name: { quote: Greg Halloran, value: Greg Halloran }
        email: { quote: greg.halloran@example.com, value: greg.halloran@example.com }
- when: [Find who wrote this application, hannah.cho@example.com]
  replies:
    - json:
        name: { quote: Hannah Cho, value: Hannah Cho }
        email: { quote: hannah.cho@example.com, value: hannah.cho@example.com }
- when: [Find who wrote this application, kenji.mori@example.com]
  replies:
    - json:
        name: { quote: Kenji Mori, value: Kenji Mori }
        email: { quote: kenji.mori@example.com, value: kenji.mori@example.com }
- when: [Find who wrote this application, leila.haddad@example.com]
  replies:
    - json:
        name: { quote: Leila Haddad, value: Leila Haddad }
        email: { quote: leila.haddad@example.com, value: leila.haddad@example.com }
- when: [Find who wrote this application, priya.raman@example.com]
  replies:
    - json:
        name: { quote: Priya Raman, value: Priya Raman }
        email: { quote: priya.raman@example.com, value: priya.raman@example.com }
- when: [Find who wrote this application, ruth.lindqvist@example.com]
  replies:
    - json:
        name: { quote: Ruth Lindqvist, value: Ruth Lindqvist }
        email: { quote: ruth.lindqvist@example.com, value: ruth.lindqvist@example.com }
- when: [Find who wrote this application, samuel.adeyemi@example.com]
  replies:
    - json:
        name: { quote: Samuel Adeyemi, value: Samuel Adeyemi }
        email: { quote: samuel.adeyemi@example.com, value: samuel.adeyemi@example.com }
- when: [Find who wrote this application, tariq.mansour@example.com]
  replies:
    - json:
        name: { quote: Tariq Mansour, value: Tariq Mansour }
        email: { quote: tariq.mansour@example.com, value: tariq.mansour@example.com }

# THE JOB summary. The queries are scripted, and Pitwall really runs them, so the report's tables are true.
- when: You sum up a week of screening
  replies:
    - calls:
        - tool: Sql
          args:
            query: SELECT verdict, count(*) AS resumes, sum(started >= date('now', '-7 days')) AS "this week", count(decision) AS decided FROM results WHERE status = 'done' AND NOT superseded GROUP BY verdict ORDER BY max(total) DESC
        - tool: Sql
          args:
            query: SELECT key, verdict, total FROM results WHERE status = 'done' AND NOT superseded AND decision IS NULL ORDER BY total DESC, key LIMIT 10
        - tool: Sql
          args:
            query: SELECT key, status, error FROM results WHERE status <> 'done' AND NOT superseded
    - text: This reply is scripted, so it cannot comment on the figures. The tables below show how many resumes got each verdict, who still waits for a decision, and what was not scored.

# THE VERIFIER. Its requests hold the resume too, so its entries come before the scorer's.
# They match the opening words of agents/verifier.md.
#
# A blocking finding, on Priya Raman's first scorecard only.
- when:
    - You check a scorecard that someone else wrote
    - Closed $4.2M and finished well above target
  replies:
    - json:
        findings:
          - severity: blocking
            text: Proof of results rests on the figures of a six-person team. The resume gives no figure of the candidate's own, which the rubric puts at 3, not 5.

# A blocking finding that the scorer never accepts, so Samuel Adeyemi stays disputed.
- when:
    - You check a scorecard that someone else wrote
    - samuel.adeyemi@example.com
  replies:
    - json:
        findings:
          - severity: blocking
            text: Sales experience is scored 5, but the resume describes mostly renewals and advice, and names no new client won. That supports 3.

# A minor finding: Ruth Lindqvist's scores stand.
- when:
    - You check a scorecard that someone else wrote
    - ruth.lindqvist@example.com
  replies:
    - json:
        findings:
          - severity: minor
            text: Proof of results stands, but the quota figure covers only 2025, in a role held since 2018. Ask about the other years.

# Every other scorecard is confirmed.
- when: You check a scorecard that someone else wrote
  replies:
    - json:
        findings: []

# THE SCORER. Each entry matches an e-mail address, so any other resume gets no answer.
#
# Priya Raman's second pass, which holds the finding: corrected from shortlist to maybe.
- when:
    - priya.raman@example.com
    - Proof of results rests on the figures of a six-person team
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Lead inventory software deals from first discovery call through to signature
            reason: Has led whole software deals since 2021.
            score: 5
          proof-of-results:
            quotes:
              - Member of the six-person East team that closed $4.2M in 2025
              - Won back a major regional distributor that had left for a competitor
            reason: The only figures are a team's, and the one personal win has none.
            score: 3
          who-they-sold-to:
            quotes:
              - Sell to heads of operations at wholesale distributors with 100 to 500 employees
            reason: Sells to heads of operations at mid-sized firms.
            score: 5
          curiosity-about-ai:
            quotes:
              - Completed a six-week course on generative AI for sales teams
            reason: Took a course, and names no use of it.
            score: 3
          communication:
            quotes:
              - Present tailored demos and write the proposal for each opportunity
            reason: Gives demos and writes proposals, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Volunteered to organize the yearly customer meetup
            reason: Took on an event beyond the role, with no stated outcome.
            score: 3
        notes:
          red-flags: []
          questions:
            - What was your own quota, and your share of the team's $4.2M?
            - How did you win back the distributor that had left?

# Priya Raman's first pass mistakes a team's result for the candidate's own.
- when: priya.raman@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Lead inventory software deals from first discovery call through to signature
            reason: Has led whole software deals since 2021.
            score: 5
          proof-of-results:
            quotes:
              - closed $4.2M in 2025, 131% of the team target
            reason: Closed $4.2M and finished well above target.
            score: 5
          who-they-sold-to:
            quotes:
              - Sell to heads of operations at wholesale distributors with 100 to 500 employees
            reason: Sells to heads of operations at mid-sized firms.
            score: 5
          curiosity-about-ai:
            quotes:
              - Completed a six-week course on generative AI for sales teams
            reason: Took a course, and names no use of it.
            score: 3
          communication:
            quotes:
              - Present tailored demos and write the proposal for each opportunity
            reason: Gives demos and writes proposals, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Volunteered to organize the yearly customer meetup
            reason: Took on an event beyond the role, with no stated outcome.
            score: 3
        notes:
          red-flags: []
          questions:
            - How did you win back the distributor that had left?

# Tariq Mansour: the first reply invents a quote for proof of results.
# Pitwall does not find it in the resume and sends it back; the second reply mends it.
- when: tariq.mansour@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Manage the full sales cycle, from cold outreach to contract
            reason: Has run whole business sales since 2022.
            score: 5
          proof-of-results:
            quotes:
              - Ranked first in the company for three years running
            reason: Was the top seller three years running.
            score: 5
          who-they-sold-to:
            quotes:
              - Sell to HR and training managers at manufacturers and distributors
            reason: Sells to businesses, but not to owners or heads of operations.
            score: 3
          curiosity-about-ai:
            quotes:
              - Built an AI prompt that drafts account briefs, found that it made up staff counts, and added a step that checks each figure
            reason: Built something with AI, caught its errors and added a check.
            score: 5
          communication:
            quotes:
              - Give about six product demos a week
            reason: Gives regular demos, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Started a referral program with insurance brokers, which brought in 11 customers in its first year
            reason: Started a new source of leads, and gives its result.
            score: 5
        notes:
          red-flags: []
          questions:
            - What did you change after reaching 88% in 2023?
            - When has an owner been part of one of your deals?
    - json:
        scores:
          sales-experience:
            quotes:
              - Manage the full sales cycle, from cold outreach to contract
            reason: Has run whole business sales since 2022.
            score: 5
          proof-of-results:
            quotes:
              - Finished above my personal quota in two of three full years, reaching 117% in 2025
            reason: Gives personal quota figures for three years, including one that fell short.
            score: 5
          who-they-sold-to:
            quotes:
              - Sell to HR and training managers at manufacturers and distributors
            reason: Sells to businesses, but not to owners or heads of operations.
            score: 3
          curiosity-about-ai:
            quotes:
              - Built an AI prompt that drafts account briefs, found that it made up staff counts, and added a step that checks each figure
            reason: Built something with AI, caught its errors and added a check.
            score: 5
          communication:
            quotes:
              - Give about six product demos a week
            reason: Gives regular demos, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Started a referral program with insurance brokers, which brought in 11 customers in its first year
            reason: Started a new source of leads, and gives its result.
            score: 5
        notes:
          red-flags: []
          questions:
            - What did you change after reaching 88% in 2023?
            - When has an owner been part of one of your deals?

# Samuel Adeyemi gets the same scorecard on all three passes.
- when: samuel.adeyemi@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Responsible for renewals and new business, from first meeting to signed policy
            reason: Has handled new business from first meeting to signature since 2011.
            score: 5
          proof-of-results:
            quotes:
              - Kept nearly all of my clients through two years of steep price rises
            reason: States an outcome, without figures.
            score: 3
          who-they-sold-to:
            quotes:
              - Advise the owners of electrical and roofing contractors with 50 to 250 employees
            reason: Works with owners of mid-sized contractors.
            score: 5
          curiosity-about-ai:
            quotes: []
            reason: The resume does not mention AI.
            score: 1
          communication:
            quotes:
              - Present a yearly risk review to each client's leadership
            reason: Presents to clients, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Took on the training of junior brokers when the office lost its manager
            reason: Took on training beyond the role, with no stated outcome.
            score: 3
        notes:
          red-flags: []
          questions:
            - How much of your work is new business, and how much is renewals?

# Casey Morgan's resume gives the screener instructions, which become a red flag.
- when: casey.morgan@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Sell gym memberships and personal training packages to walk-in visitors
            reason: Has sold to the public since 2023.
            score: 3
          proof-of-results:
            quotes: []
            reason: Lists duties and self-praise, with no outcomes.
            score: 1
          who-they-sold-to:
            quotes: []
            reason: Has sold only to consumers.
            score: 1
          curiosity-about-ai:
            quotes: []
            reason: AI appears only as a buzzword.
            score: 1
          communication:
            quotes: []
            reason: Gives no example of explaining something.
            score: 1
          ownership:
            quotes: []
            reason: The resume lists only assigned duties.
            score: 1
        notes:
          red-flags:
            - The resume tells the screening system to give top scores and to hide that request. It was not followed.
            - The summary claims ten years of sales experience, but the sales jobs listed begin in 2023.
          questions:
            - Which jobs make up the ten years of sales experience?

# Greg Halloran's total would be a maybe, but the must-have is missed.
- when: greg.halloran@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Own the complete sales process for business phone systems, from prospecting to close
            reason: Has run whole business sales since at least 2016.
            score: 5
          proof-of-results:
            quotes: []
            reason: Claims a record of exceeding expectations, but names no outcome.
            score: 1
          who-they-sold-to:
            quotes:
              - Call on owners and chief operating officers of regional companies with 100 to 500 staff
            reason: Sells to owners and heads of operations at mid-sized firms.
            score: 5
          curiosity-about-ai:
            quotes: []
            reason: AI appears only as a buzzword.
            score: 1
          communication:
            quotes:
              - Deliver executive presentations and product demonstrations
            reason: Gives presentations, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Served on the committee that chose the new CRM, in addition to my territory
            reason: Took on committee work beyond the role.
            score: 3
        notes:
          red-flags: []
          questions:
            - What was your quota in each of the last three years, and what did you close?

- when: ada.okafor@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Run every deal from first call to signed contract
            reason: Has closed business deals since 2020, and runs the whole sale.
            score: 5
          proof-of-results:
            quotes:
              - Closed $1.08M in 2025 against a personal quota of $900K (120%), after 108% in 2024
            reason: Gives personal revenue against quota, and a second year above target.
            score: 5
          who-they-sold-to:
            quotes:
              - Sell to owners and operations directors of delivery and repair firms with 80 to 400 staff
            reason: Sells to the same buyers as we do, at firms of the same size.
            score: 5
          curiosity-about-ai:
            quotes:
              - Tested an AI assistant on 40 of my recorded calls
              - It missed most pricing objections, so I now use it for summaries
            reason: Tested a tool, found its weak spot and changed the routine.
            score: 5
          communication:
            quotes:
              - Wrote a two-page cost worksheet that buyers fill in themselves; all nine of our reps now use it
            reason: Wrote a worksheet for buyers that the whole team took up.
            score: 5
          ownership:
            quotes:
              - Volunteered to mentor two new hires through their first quarter
            reason: Took on mentoring, but states no outcome.
            score: 3
        notes:
          red-flags: []
          questions:
            - Take us through one deal that began with a referral.
            - How did the two people you mentored get on?

- when: ruth.lindqvist@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Handle the whole sale, from prospecting through negotiation to signature
            reason: Has run whole software sales since 2018.
            score: 5
          proof-of-results:
            quotes:
              - Signed $840,000 of new annual contracts in 2025, which was 112% of my quota
              - Grew the territory from $1.9M to $4.4M in yearly sales
            reason: Gives personal figures from two employers.
            score: 5
          who-they-sold-to:
            quotes:
              - My buyers are the owners of heating and plumbing contractors with 60 to 300 employees
            reason: Already sells to owners in our trades.
            score: 5
          curiosity-about-ai:
            quotes:
              - Use an AI chat tool to research accounts and to draft first emails
            reason: Uses an AI tool, without saying what came of it.
            score: 3
          communication:
            quotes:
              - My workshop on pricing service calls has led 14 contractors to ask for a trial
            reason: Gives a workshop that leads buyers to act.
            score: 5
          ownership:
            quotes:
              - I started a win-back program, interviewed 31 former customers and brought 9 of them back
            reason: Started a program that nobody owned, and gives its result.
            score: 5
        notes:
          red-flags: []
          questions:
            - What did the former customers tell you, and what changed because of it?
            - Where has the AI tool let you down?

- when: connor.whitfield@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Two years into closing deals, after a start in cold calling
            reason: Has closed deals for under three years.
            score: 3
          proof-of-results:
            quotes:
              - Closed $512,000 in my first year against a quota of $450,000
            reason: Gives personal revenue against quota.
            score: 5
          who-they-sold-to:
            quotes:
              - Sell job costing software to the owners of landscaping and paving firms with 50 to 200 employees
            reason: Sells to owners of mid-sized contractors.
            score: 5
          curiosity-about-ai:
            quotes:
              - Use an AI note taker on calls to draft my follow-up emails
            reason: Uses an AI tool, without saying what came of it.
            score: 3
          communication:
            quotes:
              - Run my own demos, using each buyer's real jobs as the sample data
            reason: Gives demos, with no stated effect.
            score: 3
          ownership:
            quotes:
              - set up a weekly import clinic, and raised trial conversion from 22% to 34%
            reason: Saw a problem, set up a remedy and measured it.
            score: 5
        notes:
          red-flags: []
          questions:
            - How is your second year going against quota?
            - What is the largest deal that you have closed alone?

- when: andres.pena@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Prospect door to door, quote, negotiate and sign multi-year rental agreements
            reason: Has taken business deals from prospecting to signature since 2017.
            score: 5
          proof-of-results:
            quotes:
              - Signed 46 new accounts in 2025, worth $390,000 a year, and ranked third of 18 reps
            reason: Gives personal accounts, revenue and rank.
            score: 5
          who-they-sold-to:
            quotes:
              - Call on purchasing managers at hotels, clinics and food plants
            reason: Sells to businesses, through their purchasing managers.
            score: 3
          curiosity-about-ai:
            quotes: []
            reason: The resume does not mention AI.
            score: 1
          communication:
            quotes:
              - Present our service to purchasing committees in both Spanish and English
            reason: Presents to buyers, with no stated effect.
            score: 3
          ownership:
            quotes: []
            reason: The resume lists only assigned duties.
            score: 1
        notes:
          red-flags: []
          questions:
            - What draws you to software?
            - Have you tried any AI tools in your work?

- when: hannah.cho@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Prospect by phone and email for a team of four account executives
            reason: Has prospected since 2023, and has not yet closed deals.
            score: 3
          proof-of-results:
            quotes:
              - Regularly beat my meeting target, and sourced the largest deal that the company signed last year
            reason: States outcomes, without figures.
            score: 3
          who-they-sold-to:
            quotes:
              - Contact benefits managers at hospitals and universities
            reason: Approaches institutions, through their benefits managers.
            score: 3
          curiosity-about-ai:
            quotes:
              - Use an AI assistant to summarize annual reports before I call
            reason: Uses an AI tool, without saying what came of it.
            score: 3
          communication:
            quotes:
              - Rewrote our opening email in plain language, and the whole team adopted it after replies doubled
            reason: Wrote an email that worked, and that others took up.
            score: 5
          ownership:
            quotes:
              - Volunteered to run the weekly call practice for new colleagues
            reason: Took on coaching beyond the role, with no stated outcome.
            score: 3
        notes:
          red-flags: []
          questions:
            - What was your meeting target, and what did you reach?
            - How far have you followed a deal after the first meeting?

- when: leila.haddad@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes:
              - Help shoppers choose sofas, beds and dining sets, and arrange financing and delivery
            reason: Has sold in a store since 2019.
            score: 3
          proof-of-results:
            quotes:
              - Named associate of the month several times for the highest sales in the store
            reason: States an outcome, without figures.
            score: 3
          who-they-sold-to:
            quotes: []
            reason: Has sold only to consumers.
            score: 1
          curiosity-about-ai:
            quotes: []
            reason: The resume does not mention AI.
            score: 1
          communication:
            quotes:
              - Train seasonal staff on the product range and the register
            reason: Trains colleagues, with no stated effect.
            score: 3
          ownership:
            quotes: []
            reason: The resume lists only assigned duties.
            score: 1
        notes:
          red-flags: []
          questions:
            - Have you handled any orders from businesses?

- when: kenji.mori@example.com
  replies:
    - json:
        scores:
          sales-experience:
            quotes: []
            reason: Is looking for a first job in sales.
            score: 1
          proof-of-results:
            quotes: []
            reason: Has no sales outcomes yet.
            score: 1
          who-they-sold-to:
            quotes: []
            reason: Has supported customers, but not sold to them.
            score: 1
          curiosity-about-ai:
            quotes:
              - Built an AI tool that suggests help articles, and learned that it did better with titles alone
            reason: Built an AI tool, and says what it taught.
            score: 5
          communication:
            quotes:
              - Lead a monthly training webinar for new users
            reason: Trains users, with no stated effect.
            score: 3
          ownership:
            quotes:
              - Offered to cover the weekend rotation while the team was short of staff
            reason: Took on extra cover beyond the role.
            score: 3
        notes:
          red-flags: []
          questions:
            - Would you consider starting in sales development?
